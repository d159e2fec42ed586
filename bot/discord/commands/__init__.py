"""Slash commands and context menus, one module per group. bot.discord.runner registers them."""
