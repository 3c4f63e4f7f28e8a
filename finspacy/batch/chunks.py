"""The unit of work. Batching can change a score's last digit, so chunks depend only on the documents."""

from collections.abc import Iterable, Iterator

from finspacy.documents import Document

CHUNK_CHARACTERS = 48_000
CHUNK_DOCUMENTS = 256  # more short ones are no faster, and fragment the heap

Chunk = list[Document]


def in_chunks(documents: Iterable[Document]) -> Iterator[Chunk]:
    chunk, characters = [], 0
    for document in documents:
        chunk.append(document)
        characters += len(document.text)
        if characters >= CHUNK_CHARACTERS or len(chunk) >= CHUNK_DOCUMENTS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
