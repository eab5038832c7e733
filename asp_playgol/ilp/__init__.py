"""Inductive logic programming: learns relations from background knowledge and examples. See docs/relations.md."""
