"""The typed settings object. example.toml documents each field."""

from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)

from config.errors import YesandError
from config.limits import MAX_SCENE_LINES
from config.sources import collect_settings


def _split_integers(value: object) -> object:
    """Split a `value` such as 0, "0,1" or "[0, 1]" into a list. Other types are returned unchanged."""
    return str(value).strip("[]").replace(",", " ").split() if isinstance(value, str | int) else value


def _expand_user(path: Path) -> Path:
    return path.expanduser() if path.parts[:1] == ("~",) else path


CaseInsensitive = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
UserPath = Annotated[Path, AfterValidator(_expand_user)]
ParentingStyle = Literal["authoritarian", "authoritative", "permissive", "neglecting"]
ActorKind = Literal["improv", "modern", "classic"]
DAY_SECONDS = 24 * 60 * 60


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    token_a: SecretStr | None = None
    token_b: SecretStr | None = None
    home: UserPath = user_data_path("yesand")
    database_url: SecretStr | None = None
    discord_api: str | None = Field(default=None, pattern=r"^https?://")
    discord_gateway: str | None = Field(default=None, pattern=r"^wss?://")

    actor: Annotated[ActorKind | None, CaseInsensitive] = None
    profile: Annotated[Literal["full", "light"], CaseInsensitive] = "full"
    threads: int = Field(default=2, ge=1)
    think_seconds: float = Field(default=1.2, gt=0, le=60)
    routines_directory: UserPath | None = None
    word_vectors: UserPath | None = None
    train_word_vectors: bool = False
    apprentice_style: Annotated[ParentingStyle | None, CaseInsensitive] = None

    scene_lines: int = Field(default=8, ge=3, le=MAX_SCENE_LINES)
    pace_min_seconds: float = Field(default=2, ge=0, le=60)
    pace_max_seconds: float = Field(default=4, ge=0, le=60)
    open_ballot_seconds: float = Field(default=600, gt=0, le=DAY_SECONDS)
    blind_ballot_seconds: float = Field(default=60, gt=0, le=DAY_SECONDS)
    blind_lead_seconds: float = Field(default=8, ge=0, le=120)
    cooldown_seconds: float = Field(default=30, ge=0, le=DAY_SECONDS)
    duet_lines: int = Field(default=20, ge=3, le=MAX_SCENE_LINES)
    duet_idle_seconds: float = Field(default=300, gt=0, le=DAY_SECONDS)

    show_scenes: int = Field(default=3, ge=0, le=20)
    show_blind_rounds: int = Field(default=3, ge=0, le=20)
    show_puns: int = Field(default=1, ge=0, le=20)
    show_suggest_seconds: float = Field(default=60, ge=0, le=3600)
    show_break_seconds: float = Field(default=15, ge=0, le=3600)
    show_late_seconds: float = Field(default=900, ge=1, le=DAY_SECONDS / 2)
    suggestions_per_person: int = Field(default=5, ge=1)

    stages: int = Field(default=64, ge=1)
    turn_timeout_seconds: float = Field(default=20, gt=0)
    partner_wait_seconds: float = Field(default=30, ge=0)
    requests_per_second: int = Field(default=50, ge=1)
    retry_seconds: float = Field(default=1, gt=0, le=5)
    lease_seconds: float = Field(default=20, ge=1)
    shard_count: int = Field(default=1, ge=1)
    shard_ids: Annotated[tuple[int, ...], BeforeValidator(_split_integers)] = ()
    log_level: Annotated[Literal["debug", "info", "warning", "error"], CaseInsensitive] = "info"

    @property
    def shards(self) -> list[int]:
        """The shard IDs that this process runs: `shard_ids`, or all if that is empty."""
        return sorted(set(self.shard_ids or range(self.shard_count)))

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.pace_min_seconds > self.pace_max_seconds:
            raise ValueError("pace_min_seconds must not be above pace_max_seconds")
        if not all(0 <= shard < self.shard_count for shard in self.shard_ids):
            raise ValueError(f"shard_ids must be from 0 to {self.shard_count - 1}, one below shard_count")
        return self


def load_settings() -> Settings:
    """Return validated settings. The environment overrides .env, which overrides yesand.toml."""
    raw_settings = collect_settings(Settings.model_fields)
    try:
        return Settings.model_validate({name: setting.value for name, setting in raw_settings.items()})
    except ValidationError as error:
        messages = [
            f"{raw_settings[str(detail['loc'][0])].origin}: {detail['msg']}"
            if detail["loc"]
            else detail["msg"].removeprefix("Value error, ")
            for detail in error.errors()
        ]
        raise YesandError(f"Check your settings. {'; '.join(messages)}.") from None
