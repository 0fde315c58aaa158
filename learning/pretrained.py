"""Loading a pretrained encoder, for titles and pages alike."""

from typing import Any

from learning.errors import EncoderUnavailable


def load(name: str, advice: str, **settings: Any) -> tuple[Any, Any]:
    """The tokenizer and the model, by Hugging Face name or folder. A copy on disk needs no network.

    `advice` ends the message if it fails, and `settings` override the model's configuration.
    """
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()  # it would list every weight that goes unused
    logging.disable_progress_bar()
    for on_disk in (True, False):
        source = {"local_files_only": on_disk, "trust_remote_code": False}
        try:
            model = AutoModel.from_pretrained(name, use_safetensors=True, **settings, **source)
            tokenizer = AutoTokenizer.from_pretrained(name, **source)
        except Exception as error:  # the hub, HTTP and file libraries share no base class
            failure = error
            continue
        # Without its files, a tokenizer loads with nothing but its special tokens.
        if len(tokenizer) > len(tokenizer.all_special_ids):
            return tokenizer, model
        failure = FileNotFoundError("The tokenizer's files are missing.")
    raise EncoderUnavailable(
        f"The text encoder {name} could not be downloaded or read. Check the connection to "
        f"Hugging Face, or {advice}."
    ) from failure
