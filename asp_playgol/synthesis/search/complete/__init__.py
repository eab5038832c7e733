"""The complete search: clingo instantiates the metarules for one depth bound after another."""
