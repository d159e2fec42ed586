"""The Discord permissions that each bot requires, and the invite URL that grants them."""

import discord

from engine.scenes.lines import Role

FOR_SCENES: dict[Role, tuple[str, ...]] = {
    "A": ("view_channel", "send_messages", "embed_links", "read_message_history", "add_reactions"),
    "B": ("view_channel", "send_messages", "embed_links", "read_message_history"),
}
FOR_DUETS: dict[Role, tuple[str, ...]] = {
    "A": ("view_channel", "create_public_threads"),
    "B": ("view_channel", "send_messages_in_threads", "embed_links", "read_message_history"),
}
FOR_INVITE = (*FOR_SCENES["A"], "attach_files", "create_public_threads", "send_messages_in_threads")


def build_invite_url(application_id: int) -> str:
    permissions = discord.Permissions(**dict.fromkeys(FOR_INVITE, True))
    return (
        f"https://discord.com/oauth2/authorize?client_id={application_id}"
        f"&scope=bot+applications.commands&permissions={permissions.value}"
    )


def format_missing(granted: discord.Permissions, required: tuple[str, ...]) -> str:
    """Return the display names of the `required` permissions that are not `granted`, or ""."""
    if granted.administrator:
        return ""
    missing = [name for name in required if not getattr(granted, name)]
    for prerequisite in ("view_channel", "send_messages"):
        if prerequisite in missing:  # Denying it implicitly denies others, so report it alone.
            missing = [prerequisite]
    return ", ".join(name.replace("_", " ").title() for name in missing)
