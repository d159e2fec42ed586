from bot.background_training import train_in_background


async def test_failure_is_logged_once_with_its_cause(monkeypatch, tmp_path, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("YESAND_HOME", str(tmp_path))
    monkeypatch.setenv("YESAND_THREADS", "0")

    assert not await train_in_background()

    (message,) = [record.message for record in caplog.records if record.levelname == "ERROR"]
    assert "YESAND_THREADS" in message
