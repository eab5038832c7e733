domain: sorted_streams.py
tasks: tasks.jsonl
