async def test_doctor_prints_both_invite_links(discord, yesand):
    result = await yesand.run_cli("doctor")

    assert result.returncode == 0, result.stdout
    for bot in discord.bots:
        assert f"client_id={bot.id}&scope=bot+applications.commands&permissions=309237763136" in result.stdout
        assert bot.token not in result.stdout + result.stderr


async def test_doctor_reports_each_failed_check(discord, yesand, tmp_path):
    discord.add_guild("Solo", bots=[discord.bot_a])
    result = await yesand.run_cli("doctor", home=tmp_path / "empty", database_url="mysql://x")
    assert result.returncode == 1
    assert all(
        part in result.stdout for part in ("'Solo': bot B is not in it", "yesand train", "DATABASE_URL")
    )

    result = await yesand.run_cli(
        "doctor", token_a="mistyped", token_b=None, database_url=None, DYNO="worker.1"
    )
    assert all(part in result.stdout for part in ("refused YESAND_TOKEN_A", "TOKEN_B is not set", "DYNO"))
    assert "Traceback" not in result.stderr

    result = await yesand.run_cli("run", token_b=discord.bot_a.token)
    assert result.returncode == 1 and "are the same" in result.stderr


async def test_doctor_tests_a_channel_and_cleans_up(discord, yesand):
    result = await yesand.run_cli("doctor", "--channel", discord.channel.id)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert all(part in result.stdout for part in ("nonce", "list of users", "edit's event", "thread"))
    (thread,) = discord.channel.threads
    assert thread.archived and thread.history and not thread.messages
    assert len(discord.channel.history) == 2 and not discord.channel.messages

    discord.deny(discord.channel, discord.bot_a, "create_public_threads")
    result = await yesand.run_cli("doctor", "--channel", discord.channel.id)
    assert result.returncode == 1 and "Create Public Threads" in result.stdout
    assert not discord.channel.messages
