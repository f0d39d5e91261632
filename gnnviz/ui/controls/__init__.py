"""The pages' pickers, menus and panels."""
