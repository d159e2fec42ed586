"""Creates and stores queued acts: scenes, blind rounds and puns."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from bot.show.cancellation import CancelledByRuleError, CancelReason
from bot.show.engine_service import EngineService, PunRequest
from bot.show.guild_config import GuildConfigService
from bot.show.routine_history import RoutineHistory
from bot.store.records import IMPROV, Act, generate_id
from bot.store.store import Store
from config.errors import YesandError
from engine.content.filter import ContentFilter
from engine.corpus.dialogue import Dialogue
from engine.scenes.blind import OPENING_LINES, draw_author, get_round_length, normalize_typography
from engine.scenes.lines import ROLES, Line, get_role

RECENT_PUN_COUNT = 1000


class OpeningsExhaustedError(YesandError):
    pass


@dataclass(frozen=True)
class ActTarget:
    """The Act fields that the caller chooses. A show passes `id` so that it finds the act after a restart."""

    guild_id: int
    channel_id: int
    show_id: str | None = None
    id: str = field(default_factory=generate_id)
    requester_id: int | None = None
    source_message_id: int | None = None


@dataclass
class ActFactory:
    store: Store
    engine: EngineService
    guild_config: GuildConfigService
    history: RoutineHistory

    async def create_scene(
        self,
        target: ActTarget,
        opening: Sequence[str],
        length: int,
        starter_id: int | None,
        suggestion_id: str = "",
    ) -> Act:
        """Store an open scene, consuming `suggestion_id`. Corpus actors default to a held-out opening."""
        key = source = None
        if opening:
            lines = [Line(get_role(index), text) for index, text in enumerate(opening)]
        elif self.engine.actor_kind == IMPROV:
            lines, starter_id = [], None
        else:
            key, dialogue = await self._claim_dialogue(target, is_blind=False)
            source, lines = dialogue.source, get_dialogue_lines(dialogue, OPENING_LINES)
        act = Act(
            **asdict(target),
            kind="open",
            author=self.engine.actor_kind,
            length=length,
            starter_id=starter_id,
            opening_key=key,
            source=source,
        )
        await self.store.acts.add(act, lines, suggestion_id)
        return act

    async def prepare_scene(
        self, act: Act, lines: list[Line], content_filter: ContentFilter
    ) -> tuple[Act, list[Line]]:
        """Store what the playing scene `act` needs before its first post. Return it and its lines."""
        if act.author == IMPROV and len(lines) < act.length:
            # The improv director cannot resume a scene, so all lines are stored for a restart to continue.
            async with self.history.guild_locks[act.guild_id]:
                recent_sources = await self.history.get_recent_sources(act.guild_id)
                opening = [line.text for line in lines]
                generated = await self.engine.generate_scene(
                    opening, act.length, content_filter, recent_sources
                )
                if opening and generated[0].source is not None:
                    return await self._replace_lines(replace(act, suggestion=opening[0]), generated)
                return await self._replace_lines(act, lines + generated[len(lines) :])
        if not lines:  # It was queued for the improv actor, and a restart changed the actor.
            key, dialogue = await self._claim_dialogue(
                ActTarget(act.guild_id, act.channel_id), is_blind=False
            )
            act = replace(act, opening_key=key, source=dialogue.source)
            return await self._replace_lines(act, get_dialogue_lines(dialogue, OPENING_LINES))
        return act, lines

    async def create_blind_round(self, target: ActTarget) -> Act:
        key, dialogue = await self._claim_dialogue(target, is_blind=True)
        act = Act(
            **asdict(target),
            kind="blind",
            author=draw_author(self.engine.blind_actors.kind),
            length=get_round_length(dialogue.lines),
            opening_key=key,
            source=dialogue.source,
        )
        await self.store.acts.add(act, get_dialogue_lines(dialogue, OPENING_LINES))
        return act

    async def create_puns(
        self, target: ActTarget, request: PunRequest, starter_id: int | None = None
    ) -> tuple[list[Act], str | None]:
        """Store one pun act, or two for a duel. Also return the writer's note for the requester."""
        content_filter = await self.guild_config.get_content_filter(target.guild_id, target.channel_id)
        recent_puns = await self.store.acts.get_recent_puns(target.guild_id, RECENT_PUN_COUNT)
        answers = await self.engine.write_puns(request, content_filter, recent_puns)
        random.shuffle(answers)  # Neither the order nor the posting bot may identify a duel's writers.
        duel_id = generate_id() if request.duel else None
        acts = []
        for role, act_id, answer in zip(ROLES, (target.id, generate_id()), answers, strict=False):
            pun = answer.puns[0]
            act = Act(
                **asdict(replace(target, id=act_id)),
                kind="pun",
                author=pun.writer,
                length=1,
                starter_id=starter_id,
                source=answer.title,
                food=pun.food,
                note=None if answer.instead_of else answer.note,  # That note quotes the declined title.
                duel_id=duel_id,
                tagline=pun.tagline,
            )
            await self.store.acts.add(act, [Line(role, pun.text, answer.title)])
            acts.append(act)
        return acts, answers[0].note

    async def _replace_lines(self, act: Act, lines: list[Line]) -> tuple[Act, list[Line]]:
        if not await self.store.acts.replace_lines(act, lines):
            raise CancelledByRuleError(CancelReason.WITHDRAWN)
        return act, lines

    async def _claim_dialogue(self, target: ActTarget, *, is_blind: bool) -> tuple[str, Dialogue]:
        """Draw a held-out dialogue and mark it as used, since the guild is then no longer blind to it."""
        guild_id = target.guild_id
        content_filter = await self.guild_config.get_content_filter(guild_id, target.channel_id)
        while drawn := await self.engine.draw_dialogue(
            content_filter, await self.store.acts.get_used_openings(guild_id), is_blind=is_blind
        ):
            if await self.store.acts.claim_opening(guild_id, drawn[0]):
                return drawn
        if is_blind:
            raise OpeningsExhaustedError(
                "This server has used all the held-out openings, and a second look would not be blind. "
                "Blind rounds return when the actors are trained on a new corpus."
            )
        if drawn := await self.engine.draw_dialogue(content_filter):
            return drawn
        raise OpeningsExhaustedError(
            "We have no opening of our own that may be played here. Give us a first line!"
        )


def get_dialogue_lines(dialogue: Dialogue, count: int) -> list[Line]:
    """Return the first `count` lines of `dialogue`, with normalized typography."""
    texts = map(normalize_typography, dialogue.lines[:count])
    return [Line(get_role(index), text, dialogue.source) for index, text in enumerate(texts)]
