async def start_duet(discord, user, **options):
    response = await user.run_command(discord.channel, "duet", **options)
    thread = discord.channel.threads[-1]
    assert f"<#{thread.id}>" in response.text
    return thread, await discord.wait_for_message(thread, "A duet")


async def wait_for_reply(discord, message):
    return await discord.wait_for_message(
        message.channel, where=lambda response: response.reply_to is message
    )


async def test_duet_ends_at_its_line_limit_or_on_request(discord, yesand):
    await yesand.start(duet_lines=4)
    viv, mo = discord.add_user("Viv"), discord.add_user("Mo")

    thread, card = await start_duet(discord, viv)
    assert "already in a duet" in (await viv.run_command(discord.channel, "duet")).text
    assert "cast already" in (await wait_for_reply(discord, mo.reply(card, "Can I join?"))).text
    assert "@ON" in (await wait_for_reply(discord, viv.reply(card, "Hello?", ping=False))).text
    viv.reply(card, "🎉")
    await discord.wait_for_message(discord.get_dm_channel(viv), "at least one word")
    line = await wait_for_reply(discord, viv.reply(card, "Where did you park the boat?"))
    last = await wait_for_reply(discord, viv.send_message(thread, f"{discord.bot_b.mention} Stop!"))
    await discord.wait_for_message(thread, "our last line")
    assert line.content and last.content
    assert {message.author for message in thread.messages if message.author.bot} == {discord.bot_b}

    thread, _ = await start_duet(discord, mo, first="Is this seat taken?")
    mo.reply(await discord.wait_for_message(thread, where=lambda message: message.content), "End scene.")
    await discord.wait_for_message(thread, "You called it")

    thread, _ = await start_duet(discord, discord.add_user("Al"))
    assert "not in a duet" in (await viv.run_command(thread, "duet", end=True)).text
    assert "ordinary text channel" in (await viv.run_command(thread, "duet")).text


async def test_duet_ends_when_idle(discord, yesand):
    await yesand.start(duet_idle_seconds=0.5)
    thread, _ = await start_duet(discord, discord.add_user("Viv"), first="Is this seat taken?")

    await discord.wait_for_message(thread, "silence")

    assert sum(bool(message.content) for message in thread.messages) == 1
    assert "Is this seat" not in (await yesand.run_cli("export", "--what", "tallies")).stdout


async def test_duet_thread_name_omits_a_filtered_display_name(discord, yesand):
    await yesand.start()
    threads = [(await start_duet(discord, discord.add_user(name)))[0] for name in ("Viv", "Fuck Off")]

    assert [thread.name for thread in threads] == ["🎭 Duet with Viv", "🎭 A duet"]
