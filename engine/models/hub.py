"""Downloads model files from Hugging Face at a pinned revision."""

from dataclasses import dataclass
from pathlib import Path

from config.errors import YesandError

# httpcore2 can raise OverflowError on a very large timeout.
_MAX_TIMEOUT_SECONDS = 24 * 60 * 60


@dataclass(frozen=True)
class Repository:
    """A model repository at the commit that the shipped weights were fitted against."""

    name: str
    revision: str

    def fetch_file(self, filename: str, cache_directory: Path | None = None) -> Path:
        """Return the cached copy of `filename`, or download it into `cache_directory` with a progress bar."""
        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

        cached_path = try_to_load_from_cache(self.name, filename, revision=self.revision)
        if isinstance(cached_path, str):
            return Path(cached_path)
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_TIMEOUT_SECONDS)
        constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _MAX_TIMEOUT_SECONDS)
        try:
            return Path(
                hf_hub_download(self.name, filename, revision=self.revision, cache_dir=cache_directory)
            )
        except Exception as error:
            raise YesandError(
                f"Could not download {filename} of {self.name} from huggingface.co: {error}"
            ) from error
