"""Logging for `yesand run`, with secrets redacted."""

import logging
import re

from config.settings import Settings

# Interaction tokens appear in callback and webhook URLs.
_INTERACTION_TOKEN = re.compile(r"(/(?:webhooks|interactions)/\d+/)[\w.-]+")


class RedactingFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")
        secrets = (settings.token_a, settings.token_b, settings.database_url)
        self._secrets = [secret.get_secret_value().removeprefix("Bot ") for secret in secrets if secret]

    def format(self, record: logging.LogRecord) -> str:
        text = _INTERACTION_TOKEN.sub(r"\1[hidden]", super().format(record))
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return text


def configure_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(settings))
    # Libraries stay at WARNING, since their debug logs contain users' messages.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(settings.log_level.upper())
