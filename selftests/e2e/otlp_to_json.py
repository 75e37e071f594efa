# SPDX-License-Identifier: GPL-2.0-only
"""
Prints each file of OTLP as a line of JSON, by OpenTelemetry's own schema. It
runs in the Python that has the package opentelemetry-proto.
"""

import json
import sys
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.profiles.v1development import (
    profiles_service_pb2)
from opentelemetry.proto.profiles.v1development import profiles_pb2

for path in sys.argv[1:]:
    data = Path(path).read_bytes()
    request = profiles_service_pb2.ExportProfilesServiceRequest.FromString(
        data)
    stored = profiles_pb2.ProfilesData.FromString(data).SerializeToString()
    request.DiscardUnknownFields()
    assert request.SerializeToString() == stored, "a field is unknown"
    print(json.dumps(MessageToDict(request, preserving_proto_field_name=True)))
