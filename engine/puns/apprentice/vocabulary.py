"""Maps tokens to IDs, with positional IDs for a title's out-of-vocabulary tokens."""

from collections.abc import Collection, Iterable, Sequence

from engine.puns.master.tokens import Tokens

# (title, pun)
TrainingPair = tuple[Tokens, Tokens]

PAD, START, END = range(3)
_SPECIAL_TOKENS = ("<pad>", "<start>", "<end>")
MAX_TITLE_TOKENS = 24


class TokenVocabulary:
    """The first `output_size` tokens can be generated; the others can only be copied from the title.

    An unknown token's ID is `len(tokens)` plus its index in the title, so it is distinct and decodable.
    """

    def __init__(self, tokens: Sequence[str], output_size: int) -> None:
        self.tokens = list(tokens)
        self.output_size = output_size
        self._ids = {token: index for index, token in enumerate(tokens)}

    @classmethod
    def from_pairs(cls, pairs: Iterable[TrainingPair]) -> TokenVocabulary:
        inputs: set[str] = set()
        outputs: set[str] = set()
        for title, pun in pairs:
            inputs.update(title)
            outputs.update(token for token in pun if token not in title)
        output_tokens = [*_SPECIAL_TOKENS, *sorted(outputs)]
        return cls([*output_tokens, *sorted(inputs - outputs)], len(output_tokens))

    def __len__(self) -> int:
        return len(self.tokens) + MAX_TITLE_TOKENS

    def encode_tokens(self, tokens: Tokens, title: Tokens, masked: Collection[str] = ()) -> list[int]:
        """Return the IDs of `tokens`, which is `title` or a pun on it. `masked` tokens count as unknown."""
        return [
            self._ids[token]
            if token in self._ids and token not in masked
            else len(self.tokens) + title.index(token)
            for token in tokens
        ]

    def decode_ids(self, ids: Iterable[int], title: Tokens) -> Tokens:
        size = len(self.tokens)
        return tuple(
            self.tokens[index] if index < size else title[index - size] for index in ids if index > END
        )
