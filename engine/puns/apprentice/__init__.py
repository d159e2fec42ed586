"""The apprentice: a sequence-to-sequence model trained on the master's and peers' puns."""
