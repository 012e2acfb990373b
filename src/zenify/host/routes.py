"""Requests that go through Bedrock or Vertex. A transcript shows that in a response's id, but not the endpoint."""

from zenify.host.settings.setup import PROVIDER_VARIABLES, Setup

BEDROCK_ID, VERTEX_ID = CLOUD_IDS = "msg_bdrk_", "msg_vrtx_"
MODEL_VARIABLES = ("ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL")


def regional_ids(setup: Setup) -> tuple[str, ...]:
    """How the ids start of the provider that is set up with a regional endpoint, which is the default of both."""
    uses_bedrock, uses_vertex, _ = map(setup.is_on, PROVIDER_VARIABLES)
    models = [str(setup.value("model")), *(setup.variable(name)[0] for name in MODEL_VARIABLES)]
    is_global = setup.variable("ANTHROPIC_BEDROCK_REGION_PREFIX")[0] == "global" or "global." in " ".join(models)
    found = {
        BEDROCK_ID: uses_bedrock and not is_global,
        VERTEX_ID: uses_vertex and setup.variable("CLOUD_ML_REGION")[0] != "global",
    }
    return tuple(start for start, is_regional in found.items() if is_regional)
