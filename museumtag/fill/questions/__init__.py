"""Asking a person what known cells cannot vouch for, and using her answers. None of it imports torch."""
