"""/show: scheduling, starting, stopping and inspecting shows."""

import discord
from discord import app_commands

from bot.discord.replies import MODERATOR_PERMISSIONS, Choices, build_choices, reply
from bot.discord.request_gate import RequestGate
from bot.show.guild_config import GuildConfigService
from bot.show.messages.markdown import format_countdown, format_local_time, mention_channel
from bot.show.protocols import Card, ChatPlatform
from bot.show.schedule import format_schedule, parse_days, parse_time, parse_zone
from bot.show.scheduler import Scheduler
from bot.show.show_runner import ShowRunner
from bot.show.time_zones import complete_zone
from bot.store.records import Schedule
from bot.store.store import Store
from engine.formatting import format_count


def add_show_commands(
    tree: app_commands.CommandTree,
    gate: RequestGate,
    platform: ChatPlatform,
    store: Store,
    guild_config: GuildConfigService,
    shows: ShowRunner,
    scheduler: Scheduler,
) -> None:
    group = app_commands.Group(
        name="show", description="Nightly shows", default_permissions=MODERATOR_PERMISSIONS
    )
    tree.add_command(group)

    async def complete_timezone(_: discord.Interaction, query: str) -> Choices:
        return build_choices(complete_zone(query))

    @group.command(name="schedule", description="Put on a regular show, or move the one that you have")
    @app_commands.describe(
        channel="Where it plays",
        time="Such as 8pm or 20:00",
        timezone="Start typing a city or a country",
        days="Such as weekends, mon-fri or tue, thu (default: every day)",
    )
    @app_commands.autocomplete(timezone=complete_timezone)
    async def set_schedule(
        interaction: discord.Interaction,
        channel: discord.TextChannel | discord.VoiceChannel | discord.StageChannel,
        time: str,
        timezone: str,
        days: str = "daily",
    ) -> None:
        guild_id = (await gate.admit(interaction, moderator=True)).guild_id
        schedule = Schedule(
            guild_id=guild_id,
            channel_id=channel.id,
            clock=parse_time(time).isoformat(),
            zone=parse_zone(timezone),
            days=parse_days(days),
        )
        await platform.get_channel(guild_id, channel.id).check_access()
        await scheduler.set_schedule(schedule)
        rows = await _format_schedule_rows(scheduler, guild_id)
        if not (await guild_config.get(guild_id)).alert_channel_id:
            rows.append("\nChoose where we report a missed show with `/setup alerts`.")
        await reply(interaction, Card("🎟️ The show is booked", "\n".join(rows)))

    @group.command(name="start", description="Start a show now")
    @app_commands.describe(channel="Where it plays (default: here)")
    async def start_show(
        interaction: discord.Interaction,
        channel: discord.TextChannel | discord.VoiceChannel | discord.StageChannel | None = None,
    ) -> None:
        request = await gate.admit(interaction, moderator=True)
        channel_id = channel.id if channel else request.channel_id
        await shows.start_unscheduled(request, channel_id)
        await reply(
            interaction, f"🎬 House lights down in {mention_channel(channel_id)}. The show is starting."
        )

    @group.command(name="stop", description="End the show that is running")
    async def stop_show(interaction: discord.Interaction) -> None:
        request = await gate.admit(interaction, moderator=True)
        was_running = await shows.stop_show(request.guild_id)
        text = "The show is stopped. The schedule is unchanged." if was_running else "No show is running."
        await reply(interaction, text)

    @group.command(name="cancel", description="Turn the regular show off")
    async def delete_schedule(interaction: discord.Interaction) -> None:
        request = await gate.admit(interaction, moderator=True)
        existed = await scheduler.delete_schedule(request.guild_id)
        text = "The regular show is cancelled." if existed else "No show is scheduled."
        if shows.get_running(request.guild_id):
            text += " The one that is running goes on until `/show stop`."
        await reply(interaction, text)

    @group.command(name="status", description="What is on now, what is next, and how the last show went")
    async def show_status(interaction: discord.Interaction) -> None:
        guild_id = (await gate.admit(interaction, moderator=True)).guild_id
        rows = await _format_schedule_rows(scheduler, guild_id)
        if running := shows.get_running(guild_id):
            step_count = len(shows.order) + 2  # With the announcement and the results.
            number = min(running.step_number, step_count)
            progress = f"part {number} of {step_count}" if number else "waiting for the stage"
            rows.append(f"**Running now** in {mention_channel(running.show.channel_id)}: {progress}.")
        elif last := await store.shows.get_latest(guild_id):
            rows.append(
                f"**Last show:** {last.state}, {format_countdown(last.updated_at)}. {last.note or ''}"
            )
        suggestions = await store.suggestions.list_queued(guild_id)
        rows.append(f"**In the hat:** {format_count(len(suggestions), 'starter')}.")
        await reply(interaction, Card("🎟️ Show status", "\n".join(rows)))


async def _format_schedule_rows(scheduler: Scheduler, guild_id: int) -> list[str]:
    schedule = scheduler.get_schedule(guild_id)
    if schedule is None:
        return ["No show is scheduled. `/show schedule` books one."]
    timestamp = (await scheduler.get_next_showtime(schedule)).timestamp
    return [
        f"**Schedule:** {format_schedule(schedule)}, in {mention_channel(schedule.channel_id)}.",
        f"**Next show:** {format_local_time(timestamp)}, {format_countdown(timestamp)}.",
    ]
