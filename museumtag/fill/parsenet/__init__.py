"""MUZE's parseNet: the network, what it reads and writes, and an ensemble that can be tried fairly."""
