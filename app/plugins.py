"""All that a plug-in needs in order to add a kind of evidence."""

from shotseek.common.arrays import Array, Picture
from shotseek.features.models.catalogue import Model
from shotseek.indexer.evidence.channel import Channel, IndexedChannel, Matches, Scale, SearchContext, ShardContents
from shotseek.indexer.evidence.extractor import SegmentExtractor, VectorBlock
from shotseek.indexer.evidence.models import LoadedModels
from shotseek.indexer.evidence.queries import Faces, Pictures, TopicType
from shotseek.indexer.evidence.vector_extractor import VectorExtractor
from shotseek.indexer.reading.snapshot import Learned, Snapshot
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.folders import save_table
from shotseek.indexer.storage.parts import Part
from shotseek.indexer.storage.tables import Table
from shotseek.indexer.structure.keyframes import Keyframe
from shotseek.indexer.structure.takes import Take

__all__ = [
    "Array",
    "Channel",
    "Faces",
    "IndexedChannel",
    "Keyframe",
    "Learned",
    "LoadedModels",
    "Matches",
    "Model",
    "Part",
    "Picture",
    "Pictures",
    "Scale",
    "SearchContext",
    "SegmentExtractor",
    "Settings",
    "ShardContents",
    "Snapshot",
    "Table",
    "Take",
    "TopicType",
    "VectorBlock",
    "VectorExtractor",
    "save_table",
]
