import pytest

from bot.show.channel_queue import ChannelQueue
from config.errors import YesandError


def test_each_channel_has_one_active_entry_and_at_front_goes_next():
    queue = ChannelQueue(max_active=2)
    first, second, other_channel, overflow = (queue.enqueue(channel_id) for channel_id in (1, 1, 2, 3))
    show = queue.enqueue(1, at_front=True)
    assert list(map(queue.get_position, (first, show, second, other_channel, overflow))) == [0, 1, 2, 0, 1]

    queue.release(first)
    queue.release(other_channel)
    assert list(map(queue.get_position, (show, second, overflow))) == [0, 1, 0]


def test_full_queue_error_states_the_limit():
    queue = ChannelQueue(max_active=1)
    for _ in range(51):
        queue.check_capacity(1)
        queue.enqueue(1)
    with pytest.raises(YesandError, match="at most 50"):
        queue.check_capacity(1)
