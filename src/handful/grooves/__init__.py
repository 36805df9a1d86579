"""Taps to drums: reading taps, the drummer, playback and scoring."""
