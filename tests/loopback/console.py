"""A text client for the loopback Discord: type as a person, and read what is posted."""

import asyncio
import shlex
from pathlib import Path

from tests.loopback.models import ApiError
from tests.loopback.users import ClientValidationError, find_by_name

HELP = """\
/scene first="Hello"   use a slash command; name channels as #stage and people as @Viv
say @Ada Hello         post a message (the bots are @Ada and @Bo)
reply 3 Hello          reply to message 3
react 3 🧑 🎉          add reactions to message 3, or to `last`; `unreact` removes them
menu 3 Start a scene   choose from a message's Apps menu
click 3 Yes            press a button
as Mo                  become someone else; Mo is the moderator
in backstage           go to a channel or thread, making the channel if it is new
wait 🎉                wait for a new message with that text or reaction
read                   show the channel as it is now, with its reactions
quit"""
BOOLEAN, USER, CHANNEL = 5, 6, 7
NUMBERS = {4: int, 10: float}
VERBS = ("say", "reply", "react", "unreact", "menu", "click", "as", "in", "wait", "read")


class Console:
    def __init__(self, discord, download_directory: Path):
        self.discord, self.download_directory = discord, download_directory
        self.channel = discord.channel
        discord.add_user("Mo", moderator=True)
        self.user = discord.add_user("Viv")
        self.numbered, self._shown, self._unread = [], {}, 0

    async def execute(self, line):
        verb, _, rest = line.strip().partition(" ")
        try:
            if verb.startswith("/"):
                await self._run_command(shlex.split(line))
            elif verb in VERBS:
                await getattr(self, f"_{verb}")(rest)
            elif verb:
                print(HELP)
        except (ClientValidationError, ApiError, TimeoutError, ValueError, IndexError) as error:
            print(f"! {error}")
        self.print_updates()

    async def print_updates_forever(self):
        while True:
            self.print_updates()
            await asyncio.sleep(0.1)

    def print_updates(self):
        for message in self.discord.messages.values():
            state = (message.text, message.deleted)
            if not message.loading and self._shown.get(message) != state:
                if message not in self._shown:
                    self.numbered.append(message)
                self._shown[message] = state
                self._print_message(message)
                for name, data in message.files.items():
                    path = self.download_directory / Path(name).name
                    path.write_bytes(data)
                    print(f"    saved as {path}")

    def _print_message(self, message):
        text = str(message).replace("\n", "\n    ")
        print(f"{self.numbered.index(message) + 1:>3} #{message.channel.name} {text}", flush=True)

    def _parse_target(self, text):
        number, _, rest = text.partition(" ")
        return self.channel.messages[-1] if number == "last" else self.numbered[int(number) - 1], rest

    def _get_user(self, name):
        known = {user.name: user for user in self.discord.users.values()}
        return known.get(name) or self.discord.add_user(name)

    def _get_channel(self, name):
        known = {channel.name: channel for channel in self.discord.guild.channels}
        return known.get(name) or self.discord.add_channel(name)

    def _insert_mentions(self, text):
        for user in self.discord.users.values():
            text = text.replace(f"@{user.name}", user.mention)
        return text

    async def _run_command(self, words):
        path = [word.removeprefix("/") for word in words if "=" not in word]
        spec = {"options": self.discord.bot_a.commands}
        for word in path:
            spec = find_by_name(spec.get("options", []), word, "command")
        parsers = NUMBERS | {
            BOOLEAN: lambda text: text.lower() in ("true", "yes"),
            USER: lambda text: self._get_user(text.removeprefix("@")),
            CHANNEL: lambda text: self._get_channel(text.removeprefix("#")),
        }
        raw_options = dict(word.split("=", 1) for word in words if "=" in word)
        options = {
            name: parsers.get(find_by_name(spec.get("options", []), name, "option")["type"], str)(text)
            for name, text in raw_options.items()
        }
        await self.user.run_command(self.channel, " ".join(path), **options)

    async def _say(self, text):
        self.user.send_message(self.channel, self._insert_mentions(text))

    async def _reply(self, text):
        message, text = self._parse_target(text)
        self.user.reply(message, self._insert_mentions(text))

    async def _react(self, text):
        message, emoji = self._parse_target(text)
        self.user.react(message, *emoji.split())

    async def _unreact(self, text):
        message, emoji = self._parse_target(text)
        self.user.unreact(message, *emoji.split())

    async def _menu(self, text):
        await self.user.run_menu(*self._parse_target(text))

    async def _click(self, text):
        await self.user.click(*self._parse_target(text))

    async def _as(self, name):
        self.user = self._get_user(name)

    async def _in(self, name):
        self.channel = self._get_channel(name.removeprefix("#"))

    async def _wait(self, text):
        def find_matches():
            self.print_updates()
            return [message for message in self.numbered[self._unread :] if text in str(message)]

        first, *_ = await self.discord.wait_until(find_matches, repr(text))
        self._unread = self.numbered.index(first) + 1

    async def _read(self, _):
        self.print_updates()
        for message in self.channel.messages:
            self._print_message(message)
