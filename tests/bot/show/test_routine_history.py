from bot.show.routine_history import RoutineHistory
from bot.store.database import open_database
from bot.store.records import IMPROV, Act
from bot.store.store import Store
from config.settings import Settings
from engine.scenes.lines import Line


async def test_history_has_the_guilds_duets_and_last_scenes_newest_first(database_url, tmp_path):
    async with open_database(Settings(home=tmp_path, database_url=database_url)) as database:
        store = Store(database)
        history = RoutineHistory(store)
        for index in range(105):
            act = Act(
                guild_id=1,
                channel_id=1,
                kind="open",
                author=IMPROV,
                length=2,
                state="closed",
                updated_at=index,
            )
            await store.acts.add(act, [Line("A", "Hello."), Line("B", "Yes.", f"routine: {index}")])
        history.add_duet_source(1, "routine: 50")
        history.add_duet_source(2, "routine: other")

        expected = [50, *range(104, 50, -1), *range(49, 3, -1)]
        assert await history.get_recent_sources(1) == [f"routine: {index}" for index in expected]
        assert await history.get_recent_sources(2) == ["routine: other"]
