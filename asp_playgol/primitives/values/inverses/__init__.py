"""The inverses of the value primitives. `domain.deduction` composes them, and docs/values.md says what they cover."""
