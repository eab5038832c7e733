import pytest
import yaml

from asp_playgol import InputError
from asp_playgol.io.documents import parse_yaml

ANCHORS = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\n"


@pytest.mark.parametrize(
    "merge_text", ["{<<: *a}", "{<<: [*a]}", "{<<: [*a, *b], z: 3}", "{x: 3, <<: [*b, *a]}", "{'<<': *a}"]
)
def test_yaml_merge_keys_match_pyyaml(merge_text):
    text = f"{ANCHORS}c: {merge_text}"
    assert parse_yaml(text, "f").to_data() == yaml.safe_load(text)


def test_only_mappings_can_be_merged():
    with pytest.raises(InputError, match="f, line 3: << takes keys with values"):
        parse_yaml(f"{ANCHORS}c: {{<<: [*a, 5]}}", "f")
