domain: search_tree.py
tasks: tasks.jsonl
