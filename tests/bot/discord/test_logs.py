import logging

from bot.discord.logs import RedactingFormatter
from config.settings import Settings


def test_secrets_are_redacted_in_messages_and_tracebacks():
    settings = Settings(token_a="Bot first.token", token_b="second.token", database_url="postgres://u:pw@h/d")
    error = ValueError("first.token postgres://u:pw@h/d POST /webhooks/123/aW50ZXJh-Y3Rp_b24/messages")
    record = logging.LogRecord(
        "bot", logging.ERROR, "", 0, "Got %s", ("second.token",), (ValueError, error, None)
    )

    text = RedactingFormatter(settings).format(record)

    assert "Got [hidden]" in text
    assert "ValueError: [hidden] [hidden] POST /webhooks/123/[hidden]/messages" in text
