"""Two-layer LSTM encoder and decoder with global attention (Luong's "general") and copy attention."""

import torch
from torch import Tensor, nn

from engine.puns.apprentice.vocabulary import END, PAD, START, TokenVocabulary

_LAYER_COUNT = 2
_DROPOUT = 0.1
# The maximum number of tokens by which a pun may exceed its title.
_MAX_EXTRA_TOKENS = 4

State = tuple[Tensor, Tensor]


class GeneralAttention(nn.Module):
    """Attention weights over the encoder outputs, from the score h' W s."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.bilinear = nn.Linear(hidden_size, hidden_size, bias=False)

    def forward(self, queries: Tensor, memory: Tensor) -> Tensor:
        scores: Tensor = self.bilinear(queries) @ memory.transpose(1, 2)
        return scores.float().softmax(-1)


class Seq2SeqNetwork(nn.Module):
    """The titles in a batch must have equal length. Submodule names are checkpoint keys."""

    def __init__(self, vocabulary: TokenVocabulary, hidden_size: int) -> None:
        super().__init__()
        self.output_size = vocabulary.output_size
        self.embedding = nn.Embedding(len(vocabulary), hidden_size)
        self.encoder = nn.LSTM(
            hidden_size, hidden_size // 2, _LAYER_COUNT, batch_first=True, bidirectional=True
        )
        self.decoder = nn.LSTM(hidden_size, hidden_size, _LAYER_COUNT, batch_first=True)
        self.attention = GeneralAttention(hidden_size)
        self.copy_attention = GeneralAttention(hidden_size)
        self.blend = nn.Linear(2 * hidden_size, hidden_size)
        self.copy_gate = nn.Linear(hidden_size, 1)
        self.generator = nn.Linear(hidden_size, self.output_size)
        self.dropout = nn.Dropout(_DROPOUT)

    def compute_loss(self, titles: Tensor, puns: Tensor) -> Tensor:
        """Return the mean negative log-likelihood per token. Each pun is START, tokens, END, padding."""
        memory, state = self._encode(titles)
        outputs, _ = self._decode(puns[:, :-1], memory, state)
        token_probs, copy_probs, gate = self._compute_distributions(outputs, memory)
        targets = puns[:, 1:, None]
        # Gathering only the target's probability avoids scattering `copy_probs` over the vocabulary.
        generated = token_probs.gather(2, targets.clamp(max=self.output_size - 1)) * (
            targets < self.output_size
        )
        copied = (copy_probs * (titles[:, None, :] == targets)).sum(2, keepdim=True)
        likelihood = (1 - gate) * generated + gate * copied
        return -(likelihood[targets != PAD] + 1e-9).log().mean()

    @torch.no_grad()
    def generate_tokens(self, titles: Tensor, rng: torch.Generator | None = None) -> tuple[Tensor, Tensor]:
        """Return token IDs and a log probability per title: sampled with `rng`, or greedy if it is None."""
        memory, state = self._encode(titles)
        token = torch.full((len(titles), 1), START)
        finished = torch.zeros_like(token, dtype=torch.bool)
        log_probs = torch.zeros(len(titles), 1)
        tokens: list[Tensor] = []
        while len(tokens) < titles.shape[1] + _MAX_EXTRA_TOKENS and not finished.all():
            outputs, state = self._decode(token, memory, state)
            token_probs, copy_probs, gate = (
                part[:, 0] for part in self._compute_distributions(outputs, memory)
            )
            copy_only_count = self.embedding.num_embeddings - self.output_size
            probs = nn.functional.pad((1 - gate) * token_probs, (0, copy_only_count))
            probs.scatter_add_(1, titles, gate * copy_probs)
            token = probs.argmax(1, keepdim=True) if rng is None else probs.multinomial(1, generator=rng)
            log_probs += probs.gather(1, token).log().masked_fill(finished, 0)
            tokens.append(token.masked_fill(finished, PAD))
            finished |= token == END
        return torch.cat(tokens, 1), log_probs[:, 0]

    def _encode(self, titles: Tensor) -> tuple[Tensor, State]:
        memory, state = self.encoder(self.dropout(self.embedding(titles)))
        # Each decoder layer is initialised from both directions of the corresponding encoder layer.
        hidden, cell = (torch.cat([part[0::2], part[1::2]], 2) for part in state)
        return memory, (hidden, cell)

    def _decode(self, tokens: Tensor, memory: Tensor, state: State) -> tuple[Tensor, State]:
        outputs, state = self.decoder(self.dropout(self.embedding(tokens)), state)
        context = self.attention(outputs, memory) @ memory
        return self.dropout(self.blend(torch.cat([outputs, context], 2)).tanh()), state

    def _compute_distributions(self, outputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the distributions over output tokens and over title positions, and the copy probability."""
        return (
            self.generator(outputs).float().softmax(-1),
            self.copy_attention(outputs, memory),
            self.copy_gate(outputs).float().sigmoid(),
        )
