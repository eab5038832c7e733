"""Logic programs as data: terms, clauses, metarules, higher-order predicates and libraries, and their Prolog syntax."""
