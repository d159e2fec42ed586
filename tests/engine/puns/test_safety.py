import pytest

from engine.puns.safety import is_insulting


@pytest.mark.parametrize(
    ("title", "pun"),
    [
        ("Crazy Rich Asians", "Crazy Rich Raisins"),
        ("Crazy Rich Asians", "Crazy Rice Asians"),
        ("The Last of the Mohicans", "The Last of the Mojitos"),
        ("The Mexican Scene", "The Mexican Bean"),
        ("White Men Can't Jump", "Wheat Men Can't Jump"),
        ("Mexican Beanie", "Mexican Bean"),
        ("Two Gay Dads", "Two Gay Yams"),
        ("Black Girl", "Black Watermelon"),
        ("Jesus Christ Superstar", "Cheeses Christ Superstar"),
        ("Brooklanders", "Bun-klan-ders"),
        ("Bart Simpson", "Tart Simpson"),
        ("My Cute Brother", "My Fruit Brother"),
        ("The Jewel of the Nile", "The Jew-eel of the Nile"),
        ("Cocoon", "Pho-coon"),
        ("Analyze This", "Anal-pies This"),
    ],
)
def test_insulting_pun_is_detected(title, pun):
    assert is_insulting(title, pun)


@pytest.mark.parametrize(
    ("title", "pun"),
    [
        ("The Godfather", "The Codfather"),
        ("The Italian Job", "The Italian Cob"),
        ("The French Connection", "The French Toast Connection"),
        ("Black Rain", "Black Grain"),
        ("Harry Potter", "Berry Potter"),
        ("The Host", "The French Toast"),
        ("My Big Fat Greek Wedding", "My Big Fat Greek Pudding"),
    ],
)
def test_harmless_pun_is_allowed(title, pun):
    assert not is_insulting(title, pun)
