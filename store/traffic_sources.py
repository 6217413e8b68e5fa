"""A bucket that events are delivered to."""

from .s3 import Bucket


class Deliveries(Bucket):
    """An object's ETag changes with its content."""

    def etags(self) -> dict[str, str]:
        with self._explained():
            pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=self.prefix)
            found = (item for page in pages for item in page.get("Contents", []) if not item["Key"].endswith("/"))
            return {item["Key"].removeprefix(self.prefix): item["ETag"] for item in found}

    def etag(self, key: str) -> str:
        with self._explained():
            return self._client.head_object(Bucket=self.bucket, Key=self.prefix + key)["ETag"]
