from bot.show.show_runner import build_running_order


def test_default_running_order_alternates_around_the_pun():
    assert build_running_order(3, 3, 1) == ["open", "blind", "open", "pun", "blind", "open", "blind"]
    assert build_running_order(0, 0, 0) == []
