"""The errors whose message is written for the person who caused them."""


class Refused(Exception):
    """The request cannot be carried out. The message gives the value, the rule and the fix.

    The command line prints it, the API answers 400 with it, and a job fails with it.
    """


class Conflict(Refused):
    """The request was sound, but someone else got there first. The API answers 409."""


def storable(message: str) -> str:
    """A message may quote the very characters that a database refuses."""
    return message.replace("\0", "").encode(errors="replace").decode()
