"""Learned guidance: predicts from a task's examples which primitives its program uses. See docs/guidance.md."""
