"""The tests of workers start commands as the tests of batches do."""

from batch.conftest import start as start
