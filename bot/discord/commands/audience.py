"""The commands that any user can run."""

import discord
from discord import app_commands

from bot.discord.message_text import get_message_text, resolve_option_tags
from bot.discord.replies import Choices, acknowledge, build_choices, reply
from bot.discord.request_gate import RequestGate
from bot.show import starters
from bot.show.audience_service import AudienceService
from bot.show.cancellation import CancelReason
from bot.show.duets import DuetService
from bot.show.engine_service import PunRequest
from bot.show.messages.markdown import escape, format_countdown, mention_channel, unescape
from bot.show.messages.shows import format_leaderboard
from bot.show.protocols import Card
from bot.show.scheduler import Scheduler
from bot.show.show_runner import ShowRunner
from bot.store.store import Store
from config.errors import YesandError
from engine.formatting import format_count
from engine.puns.service import PunService
from engine.puns.titles import make_title_key

HELP = Card(
    "🎭 Yes, and…",
    "We are two bots who learned to talk from different scripts. Give us a line; we make a scene.\n\n"
    "`/scene` plays your starter: one line, two, none, or a bare suggestion such as *dentist*. "
    "Or mention one of us with it, or open a message's menu and pick **Apps → Start a scene**.\n"
    "`/duet` puts you on stage, in a thread.\n"
    "`/guess` is a blind round: did people write it, or did we? `/leaderboard` keeps score.\n"
    "`/pun` turns a film title into food. We are so sorry.\n"
    "`/suggest` drops a starter in the hat for the next show.\n\n"
    "**Our material:** our comedy routines and taglines are model-written. Blind rounds use only "
    "dialogue that people wrote.\n"
    "**Voting:** react with 🧑 or 🤖, and 🥱 or 🎉. Both sides at once counts as neither.\n"
    "**Privacy:** we keep your starters and votes, and never learn from them. `/forgetme` deletes them. "
    "Tell a moderator if we say something that we should not.\n"
    "**Moderators:** `/show`, `/setup`, `/queue`, `/tally`, and **Apps → Remove scene**.",
)
OPENING_OPTIONS = {
    "first": "A suggestion, or a first line such as: Doctor, my cat has started paying rent.",
    "second": "The reply to it",
}


def add_scene_commands(
    tree: app_commands.CommandTree,
    gate: RequestGate,
    audience: AudienceService,
    shows: ShowRunner,
    scheduler: Scheduler,
) -> None:
    @tree.command(
        name="scene", description="The bots improvise a scene from your line, or from one of their own"
    )
    @app_commands.describe(**OPENING_OPTIONS, lines="How many lines in all, from 3 to 30")
    async def start_scene(
        interaction: discord.Interaction,
        first: str | None = None,
        second: str | None = None,
        lines: int | None = None,
    ) -> None:
        request = await gate.admit(interaction)
        raw_lines = [resolve_option_tags(interaction, text) for text in (first, second)]
        position = await audience.request_scene(request, raw_lines, lines)
        await reply(interaction, audience.describe_position(request, position))

    @tree.context_menu(name="Start a scene")
    async def start_scene_from_message(interaction: discord.Interaction, message: discord.Message) -> None:
        request = await gate.admit(interaction)
        text = get_message_text(message)
        starters.reject_spoilers(text)  # One can start before the two lines that are played.
        raw_lines = starters.split_lines(unescape(text) if message.author.bot else text)
        if not raw_lines:
            raise YesandError("That message has no words for us to start from.")
        author_id = None if message.author.bot else message.author.id
        position = await audience.request_scene(
            request, raw_lines[-2:], author_id=author_id, message_id=message.id
        )
        await reply(interaction, audience.describe_position(request, position))

    @tree.command(name="guess", description="A blind round: did people write this scene, or did the bots?")
    async def start_blind_round(interaction: discord.Interaction) -> None:
        request = await gate.admit(interaction)
        await reply(
            interaction, audience.describe_position(request, await audience.request_blind_round(request))
        )

    @tree.command(name="suggest", description="Drop a starter in the hat for the next show")
    @app_commands.describe(**OPENING_OPTIONS)
    async def add_suggestion(interaction: discord.Interaction, first: str, second: str | None = None) -> None:
        request = await gate.admit(interaction)
        raw_lines = [resolve_option_tags(interaction, text) for text in (first, second)]
        count = await audience.add_suggestion(request, raw_lines)
        if shows.get_running(request.guild_id):
            status = "The show is on now, so keep watching."
        elif schedule := scheduler.get_schedule(request.guild_id):
            showtime = await scheduler.get_next_showtime(schedule)
            status = f"The next show starts {format_countdown(showtime.timestamp)}."
        else:
            status = "No show is scheduled yet, so it will keep until a moderator starts one."
        await reply(interaction, f"🎩 In the hat, which now holds {format_count(count, 'starter')}. {status}")


def add_duet_command(tree: app_commands.CommandTree, gate: RequestGate, duets: DuetService) -> None:
    @tree.command(name="duet", description="Play a scene yourself, opposite one of the bots, in a thread")
    @app_commands.describe(first="Your first line", end="Finish the duet that you are in")
    async def start_or_end_duet(
        interaction: discord.Interaction, first: str | None = None, end: bool = False
    ) -> None:
        request = await gate.admit(interaction)
        if end:
            was_running = duets.end(request.guild_id, request.user_id, CancelReason.USER)
            await reply(interaction, "👏 Curtain!" if was_running else "You are not in a duet.")
            return
        if not isinstance(interaction.channel, discord.TextChannel):
            raise YesandError("A duet needs a thread of its own, so start it from an ordinary text channel.")
        thread_id = await duets.start(
            request, resolve_option_tags(interaction, first), interaction.user.display_name
        )
        await reply(interaction, f"🎬 Your stage is ready: {mention_channel(thread_id)}")


def add_pun_command(
    tree: app_commands.CommandTree, gate: RequestGate, audience: AudienceService, puns: PunService
) -> None:
    async def complete_title(_: discord.Interaction, prefix: str) -> Choices:
        return build_choices(puns.complete_title(prefix))

    async def complete_food(_: discord.Interaction, prefix: str) -> Choices:
        return build_choices(puns.complete_food(prefix))

    @tree.command(name="pun", description="A film title, made of food")
    @app_commands.describe(
        title="A film, famous or not",
        food="A food to work in, such as brie",
        writer="Who writes it",
        duel="Two writers, one title, and you judge",
    )
    @app_commands.autocomplete(title=complete_title, food=complete_food)
    @app_commands.choices(writer=build_choices(puns.list_writers()))
    async def post_pun(
        interaction: discord.Interaction,
        title: str | None = None,
        food: str | None = None,
        writer: str | None = None,
        duel: bool = False,
    ) -> None:
        request = await gate.admit(interaction)
        title, food = (
            starters.normalize_text(resolve_option_tags(interaction, text) or "") or None
            for text in (title, food)
        )
        act, note = await audience.request_pun(request, PunRequest(title, food, writer, duel))
        film = act.source or ""
        if duel:  # A note can identify its writer, so it is withheld until the result.
            is_substitute = title and make_title_key(title) != make_title_key(film)
            note = (
                f"There is no duel on that title as you typed it, so it is on “{film}”."
                if is_substitute
                else ""
            )
        await reply(
            interaction, f"{'🥊 Forks at dawn!' if duel else '🍿 Order up!'} {escape(note or '')}".strip()
        )


def add_personal_commands(
    tree: app_commands.CommandTree, gate: RequestGate, audience: AudienceService, store: Store
) -> None:
    @tree.command(name="leaderboard", description="Who is best at telling people from bots")
    async def show_leaderboard(interaction: discord.Interaction) -> None:
        request = await gate.admit(interaction)
        await reply(
            interaction,
            format_leaderboard(await store.votes.get_leaderboard(request.guild_id), request.user_id),
        )

    @tree.command(name="forgetme", description="Delete your votes and starters, in every server")
    async def forget_user(interaction: discord.Interaction) -> None:
        request = await gate.admit(interaction)
        vote_count, starter_count = await audience.forget_user(request.user_id)
        await reply(
            interaction,
            f"🫥 Who are you, again? We deleted {format_count(vote_count, 'vote')} and "
            f"{format_count(starter_count, 'starter')} of yours, across every server. Messages already in "
            "a channel stay until a moderator removes them. Votes that you cast from now on will count.",
        )

    @tree.command(name="help", description="What the bots do, and how to join in")
    async def show_help(interaction: discord.Interaction) -> None:
        await acknowledge(interaction)
        await reply(interaction, HELP)
