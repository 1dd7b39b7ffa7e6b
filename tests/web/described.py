"""Hold the API's answers to what /openapi.json says of them."""

from functools import cache

import jsonschema

from statwright import Campaign
from statwright.web import api, openapi

ROUTES = [route for router in api.routers(Campaign) for route in router.routes]
document = cache(lambda: openapi.openapi_document(Campaign))


def matches_its_schema(response):
    request = response.request
    is_data = response.headers.get("content-type") == "application/json"
    if not is_data or "content-disposition" in response.headers:
        return
    for route in ROUTES:
        if request.method in route.methods and route.path_regex.match(request.url.path):
            answers = document()["paths"][route.path][request.method.lower()]["responses"]
            content = answers["200" if response.is_success else "4XX"]["content"]
            schema = content["application/json"]["schema"] | {
                "components": document()["components"]
            }
            response.read()
            jsonschema.Draft202012Validator(schema).validate(response.json())
