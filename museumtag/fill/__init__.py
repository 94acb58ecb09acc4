"""Filling catalogue cells from pictures and known cells (MUZE)."""
