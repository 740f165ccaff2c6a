"""A model file's card: all that it says of itself, apart from the fitted numbers."""

from dataclasses import dataclass, field
from typing import Any

from annotator.common.levels import AUTOMATIC, Levels
from annotator.common.wording import counted
from annotator.labels.estimates import EVEN
from annotator.labels.fields.schema import FieldSpec, RuleSpec, Schema
from annotator.labels.kinds import SheetKind
from annotator.labels.settings import CLASSIC, OWN_VECTORS


@dataclass(frozen=True)
class Pretrained:
    """A network that the model needs, and does not hold."""

    name: str
    """Its name on the model hub, the name of its folder, `classic` or `own vectors`."""
    revision: str = ""
    """Its commit on the hub, or a digest of the folder's weights."""
    is_folder: bool = False

    @property
    def is_network(self) -> bool:
        return self.is_folder or self.name not in (CLASSIC, OWN_VECTORS)


@dataclass(frozen=True)
class ModelColumn:
    """One of the chances that a model gives: of an option, a yes/no field or a tag."""

    name: str
    option: str | None
    """None unless `name` is that of a choice."""
    threshold: float
    examples: int
    """How many answers to the field or tag were not its commonest, in earlier models too."""
    is_learnt: bool
    """Whether held-out answers showed that its estimates beat a blind guess."""
    needs_details: bool = False
    """Whether they did so only with the items' details."""
    cut: float = EVEN
    """The threshold that the model chose, which holds unless a person has set one."""

    @property
    def yes_from(self) -> float:
        return self.cut if self.threshold == EVEN else self.threshold


@dataclass(frozen=True)
class CardQuality:
    """How a field or a tag did on held-out answers, in percent. None with too few of them."""

    name: str
    answers: int
    accuracy: float | None
    commonest: float | None
    """The accuracy of always guessing the commonest value."""
    average_precision: float | None


@dataclass(frozen=True)
class ModelCard:
    written_by: str
    """The version of annotator."""
    schema: Schema
    encoder: Pretrained
    width: int
    """The length of the encoder's vectors."""
    classifier: Pretrained | None
    """Set if ImageNet's posteriors are needed."""
    classic_tags: bool
    """Whether tags need the classic features too."""
    tunings: list[str]
    """The names of the tuned encoders in the archive."""
    field_columns: list[ModelColumn]
    """The attributes, and then the categories. The graphs give their chances in this order."""
    tag_columns: list[ModelColumn]
    field_quality: list[CardQuality]
    tag_quality: list[CardQuality]
    details: tuple[str, ...] = ()
    """The folded names of the details that it reads."""
    finds: dict[str, str] = field(default_factory=dict)
    """By category that it finds, the detector's name for it; empty if it is found by its looks."""
    finder_networks: dict[str, Pretrained] = field(default_factory=dict)
    """The `detector` and the `patch_encoder`, as far as they are needed for that."""
    levels: Levels = AUTOMATIC

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "ModelCard":
        """The reverse of `dataclasses.asdict`."""
        schema = saved["schema"]
        return cls(
            saved["written_by"],
            Schema(
                [FieldSpec(**spec) for spec in schema["fields"]],
                dict(schema["tags"]),
                [RuleSpec(**rule) for rule in schema["rules"]],
                schema["guideline"],
                schema.get("aim"),
                schema.get("tags_aim"),
            ),
            Pretrained(**saved["encoder"]),
            saved["width"],
            saved["classifier"] and Pretrained(**saved["classifier"]),
            saved["classic_tags"],
            saved["tunings"],
            _columns(saved["field_columns"], saved["field_quality"]),
            _columns(saved["tag_columns"], saved["tag_quality"]),
            [CardQuality(**quality) for quality in saved["field_quality"]],
            [CardQuality(**quality) for quality in saved["tag_quality"]],
            tuple(saved.get("details", ())),
            dict(saved.get("finds", {})),
            {role: Pretrained(**own) for role, own in saved.get("finder_networks", {}).items()},
            Levels.from_json(saved.get("levels", ())),
        )

    def columns(self, what: SheetKind) -> list[ModelColumn]:
        return self.field_columns if what.has_items else self.tag_columns

    @property
    def needs_vectors(self) -> bool:
        return self.encoder == Pretrained(OWN_VECTORS)

    @property
    def summary(self) -> str:
        """What it has learnt, and from which features."""
        fields = len(self.field_quality) if self.field_columns else 0
        counts = {"field": fields, "tag": len(self.tag_columns)}
        learnt = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        basis = (
            f"supplied vectors of {self.width:,} numbers"
            if self.needs_vectors
            else self.encoder.name
        )
        details = ", ".join(f"“{name}”" for name in self.details)
        if not self.width:
            return f"{learnt}, on {details}"
        return (
            f"{learnt}, on {basis}"
            + (", tuned" if self.tunings else "")
            + (details and f", with {details}")
            + f"; finds {counted(len(self.finds), 'kind')} of object" * bool(self.finds)
        )


def _columns(saved: list[dict[str, Any]], quality: list[dict[str, Any]]) -> list[ModelColumn]:
    by_name = {own["name"]: CardQuality(**own) for own in quality}
    columns = []
    for own in saved:
        verdict: dict[str, Any] = {
            "is_learnt": _seems_learnt(own["examples"], by_name.get(own["name"]))
        }
        columns.append(ModelColumn(**verdict | own))
    return columns


def _seems_learnt(examples: int, quality: CardQuality | None) -> bool:
    """For a card that does not say: whether it beat the commonest value by a standard error."""
    if examples < 3:
        return False
    if not quality or quality.accuracy is None or quality.commonest is None:
        return True
    error = (quality.commonest * (100 - quality.commonest) / quality.answers) ** 0.5
    return quality.accuracy >= quality.commonest + error or examples > quality.answers
