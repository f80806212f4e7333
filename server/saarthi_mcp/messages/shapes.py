"""The shapes of what servers list and return. A test holds them equal to the SDK's models."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class _WithMeta(Shape):
    meta: dict[str, Any] | None = Field(alias="_meta", default=None)


class Icon(Shape):
    src: str
    mime_type: str | None = None
    sizes: list[str] | None = None
    theme: Literal["light", "dark"] | None = None


class _Listed(_WithMeta):
    name: str
    title: str | None = None
    description: str | None = None
    icons: list[Icon] | None = None


class Annotations(Shape):
    audience: list[Literal["user", "assistant"]] | None = None
    priority: Annotated[float, Field(ge=0.0, le=1.0)] | None = None
    last_modified: str | None = None


class _Annotated(_WithMeta):
    annotations: Annotations | None = None


class ToolAnnotations(Shape):
    title: str | None = None
    read_only_hint: bool | None = None
    destructive_hint: bool | None = None
    idempotent_hint: bool | None = None
    open_world_hint: bool | None = None


class ToolExecution(Shape):
    task_support: Literal["forbidden", "optional", "required"] | None = None


class Tool(_Listed):
    input_schema: dict[str, Any]
    execution: ToolExecution | None = None
    output_schema: dict[str, Any] | None = None
    annotations: ToolAnnotations | None = None


class PromptArgument(Shape):
    name: str
    title: str | None = None
    description: str | None = None
    required: bool | None = None


class Prompt(_Listed):
    arguments: list[PromptArgument] | None = None


class Resource(_Listed, _Annotated):
    uri: str
    mime_type: str | None = None
    size: int | None = None


class ResourceTemplate(_Listed, _Annotated):
    uri_template: str
    mime_type: str | None = None


class _ResourceContents(_WithMeta):
    uri: str
    mime_type: str | None = None


class TextResourceContents(_ResourceContents):
    text: str


class BlobResourceContents(_ResourceContents):
    blob: str


class TextContent(_Annotated):
    type: Literal["text"] = "text"
    text: str


class ImageContent(_Annotated):
    type: Literal["image"] = "image"
    data: str
    mime_type: str


class AudioContent(_Annotated):
    type: Literal["audio"] = "audio"
    data: str
    mime_type: str


class ResourceLink(Resource):
    type: Literal["resource_link"] = "resource_link"


class EmbeddedResource(_Annotated):
    type: Literal["resource"] = "resource"
    resource: TextResourceContents | BlobResourceContents
