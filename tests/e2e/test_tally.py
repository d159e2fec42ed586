"""/tally, `yesand export`, `backup` and `restore` against the real process on the loopback Discord."""

import json

from bot.store.database import open_database
from config.settings import Settings
from tests.bot.store.factories import insert_season
from tests.loopback.helpers import play_scene, read_attached_table, wait_for_tally


async def test_votes_reach_the_export_the_report_and_a_backup(discord, yesand, tmp_path):
    process = await yesand.start()
    viv, bea, mo = discord.add_user("Viv"), discord.add_user("Bea"), discord.add_user("Mo", moderator=True)
    channel = discord.channel
    assert "no votes" in (await mo.run_command(channel, "tally export")).text

    await viv.run_command(channel, "scene", first="=1+1 is my password hint")
    ballot = await discord.wait_for_ballot(channel)
    viv.react(ballot, "🧑", "🎉")
    bea.react(ballot, "🤖")

    async def get_complete_tally():
        (tally,) = read_attached_table(await mo.run_command(channel, "tally export", what="tallies"))
        return tally["votes"] == "2" and tally

    assert (await discord.wait_until(get_complete_tally))["starter"] == "'=1+1 is my password hint"
    export = await mo.run_command(channel, "tally export")
    assert export.ephemeral
    assert sorted((row["guess"], row["boring"]) for row in read_attached_table(export)) == [
        ("human", "no"),
        ("machine", ""),
    ]
    assert str(viv.id).encode() not in export.files["yesand-votes.csv"]

    report = await mo.run_command(channel, "tally report")
    assert report.ephemeral
    assert "taken for human 50%" in report.text
    assert "Too few votes" in report.text
    assert report.files["yesand-chart.png"].startswith(b"\x89PNG")
    assert b"=1+1 is my password hint" in report.files["yesand-report.html"]

    assert "2 votes" in (await yesand.run_cli("backup", "night.db")).stdout
    assert "bots are running" in (await yesand.run_cli("restore", "night.db", "--replace")).stderr
    await process.stop()
    new_host = {"database_url": f"sqlite:///{tmp_path / 'new.db'}"}
    assert (await yesand.run_cli("restore", "night.db", **new_host)).returncode == 0
    assert (await yesand.run_cli("export", **new_host)).stdout.encode() == export.files["yesand-votes.csv"]


async def test_tally_exports_only_the_moderators_guild(discord, yesand, database_url):
    other = discord.add_guild("Another server")
    async with open_database(Settings(database_url=database_url)) as database:
        await insert_season(database, nights=3, voters=40, guild_id=discord.guild.id)
        await insert_season(database, nights=4, voters=3, guild_id=other.id, seed=2)
    await yesand.start()
    mo, channel = discord.add_user("Mo", moderator=True), discord.channel

    for command in ("tally export", "tally report"):
        error = await discord.add_user("Viv").run_command(channel, command)
        assert "Manage Server" in error.text
        assert not error.files

    assert len(read_attached_table(await mo.run_command(channel, "tally export"))) == 3 * 5 * 40
    assert await discord.add_user("Viv").autocomplete(channel, "tally export", show="2027") == []
    shows = await mo.autocomplete(channel, "tally export", show="2027")
    assert [show["name"] for show in shows] == ["2027-03-03 20:00", "2027-03-02 20:00", "2027-03-01 20:00"]
    response = await mo.run_command(
        channel, "tally export", show=shows[1]["value"], kind="blind", format="json"
    )
    rows = json.loads(response.files["yesand-votes.json"])
    assert {(row["night"], row["mode"]) for row in rows} == {("2027-03-02", "blind")}
    assert "not a date" in (await mo.run_command(channel, "tally report", since="soon")).text
    assert "No votes match" in (await mo.run_command(channel, "tally report", since="4 March 2027")).text

    interactions = [mo.start_command(channel, "tally report") for _ in range(4)]
    responses = [await discord.wait_for_response(interaction) for interaction in interactions]
    assert sorted("under way" in response.text for response in responses) == [False, False, False, True]

    discord.guild.upload_limit = 1024
    assert "upload limit" in (await mo.run_command(channel, "tally export")).text


async def test_cli_export_writes_a_file_even_without_votes(yesand):
    result = await yesand.run_cli("export", "--output", "votes.json")
    assert (result.returncode, json.loads((yesand.home / "votes.json").read_text())) == (0, [])
    assert "no votes" in result.stderr
    assert "There are no votes" in (await yesand.run_cli("export", "--format", "html")).stdout

    async with open_database(Settings(database_url=yesand.settings["database_url"])):
        pass  # Exporting does not create the database.
    (yesand.home / "votes.json").write_text("last week's")
    assert "no such show" in (await yesand.run_cli("export", "-o", "votes.json", "--show", "last")).stderr
    assert (yesand.home / "votes.json").read_text() == "last week's"


async def test_cli_forget_deletes_a_user_or_a_guild(discord, yesand):
    await yesand.start()
    ballot, (departed_user, remaining_user) = await play_scene(discord), discord.add_users(2)
    departed_user.react(ballot, "🧑")
    remaining_user.react(ballot, "🤖")
    await wait_for_tally(yesand, human=1, machine=1)

    assert "is a number" in (await yesand.run_cli("forget", "Viv")).stderr
    assert "1 vote and 0 starters" in (await yesand.run_cli("forget", departed_user.id)).stdout
    await wait_for_tally(yesand, machine=1)
    assert "1 ballot" in (await yesand.run_cli("forget", discord.guild.id, "--server")).stdout
    assert "scene-" not in (await yesand.run_cli("export", "--what", "tallies")).stdout
