"""header_tool.py OUT HEADER…: a stand-in for UnrealHeaderTool.

It refuses what the real one is documented to refuse in 4.26 or 5.x, and writes each X.generated.h for the stand-ins.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

BLUEPRINT_TYPES = {"bool", "uint8", "int32", "int64", "float", "FName", "FString", "FText", "FVector", "FVector2D"}
OTHER_TYPES = {"double", "uint32", "uint64", "FBranchingPointNotifyPayload"}
EXPOSING = r"\b(Blueprint(Callable|Pure|ReadOnly|ReadWrite|Assignable)|(Edit|Visible)Anywhere)\b"
ARITIES = ["", "_OneParam", *(f"_{count}Params" for count in "Two Three Four Five Six Seven Eight Nine".split())]
# The reflected members of the engine's classes that a name here could meet.
ENGINE_MEMBERS = {
    "UActorComponent": "Activate Deactivate IsActive SetActive GetOwner SetTickGroup SetIsReplicated ComponentTags",
    "AActor": "Owner Instigator Tags Role Children Layers GetOwner SetOwner GetVelocity",
    "ACharacter": "Owner Instigator Tags Role Children Layers Controller Mesh Jump PlayAnimMontage",
}
SPECIFIERS = r"\(((?:[^()]|\([^()]*\))*)\)\s*"


@dataclass
class Member:
    macro: str
    specifiers: str
    type: str
    name: str
    parameters: list[tuple[str, str]]
    is_private: bool


@dataclass
class Reflected:
    macro: str
    specifiers: str
    name: str
    base: str
    body_line: int
    members: list[Member] = field(default_factory=list)


def without_comments(text: str) -> str:
    tokens = r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/'
    return re.sub(
        tokens, lambda found: found[0] if found[0][0] == '"' else "\n" * found[0].count("\n"), text, flags=re.S
    )


def split_declaration(text: str) -> tuple[str, str]:
    found = re.fullmatch(r"\s*(.*?)\s*(\w+)\s*(=.*)?", text, re.S)
    return (found[1], found[2]) if found else (text, "")


def read_members(body: str, is_private: bool) -> Iterator[Member]:
    member = rf"(public|protected|private):|(UPROPERTY|UFUNCTION){SPECIFIERS}([^;{{]*)"
    for access, macro, specifiers, declaration in re.findall(member, body):
        if access:
            is_private = access == "private"
            continue
        head, _, rest = declaration.partition("(") if macro == "UFUNCTION" else (declaration, "", "")
        parameters = [split_declaration(each) for each in rest.rpartition(")")[0].split(",") if each.strip()]
        kind, name = split_declaration(re.sub(r"^(static|virtual) ", "", head))
        yield Member(macro, specifiers, kind, name, parameters, is_private)


def read_types(text: str) -> Iterator[Reflected]:
    head = rf"(UCLASS|USTRUCT){SPECIFIERS}(?:class|struct) (?:\w+_API )?(\w+)(?:\s*:\s*public (\w+))?"
    for found in re.finditer(head + r"[^{]*\{(.*?)\n\};", text, re.S):
        at = text.find("GENERATED_BODY()", found.start(), found.end())
        line = text.count("\n", 0, at) + 1 if at >= 0 else 0
        members = list(read_members(found[5], found[1] == "UCLASS"))
        yield Reflected(found[1], found[2], found[3], found[4] or "", line, members)


class Checker:
    """Knows the types of all headers, and finds the mistakes of one."""

    def __init__(self, texts: list[str]) -> None:
        everything = "\n".join(texts)
        self.types = {each.name: each for text in texts for each in read_types(text)}
        self.enums = set(re.findall(r"UENUM\(BlueprintType\)\s*enum class (\w+)", everything))
        self.delegates = set(re.findall(r"DECLARE_DYNAMIC_MULTICAST_DELEGATE\w*\(\s*(\w+)", everything))
        self.callbacks = set(re.findall(r"DECLARE_DYNAMIC_DELEGATE\w*\(\s*(\w+)", everything))

    def is_allowed(self, declared: str, in_blueprint: bool) -> bool:
        plain = re.sub(r"^const |&$", "", declared)
        if container := re.fullmatch(r"T(?:Array|Map)<([^<]*)>", plain):
            return all(self.is_allowed(each.strip(), in_blueprint) for each in container[1].split(","))
        if plain in self.types and self.types[plain].macro == "USTRUCT":
            return not in_blueprint or "BlueprintType" in self.types[plain].specifiers
        if plain in self.delegates | self.callbacks:
            return True
        is_object = re.fullmatch(r"[UA][A-Z]\w+\*", plain) is not None
        return is_object or plain in BLUEPRINT_TYPES | self.enums or (not in_blueprint and plain in OTHER_TYPES)

    def inherited(self, owner: Reflected) -> list[str]:
        if base := self.types.get(owner.base):
            return [each.name for each in base.members] + self.inherited(base)
        return ENGINE_MEMBERS.get(owner.base, "").split()

    def member_mistakes(self, owner: Reflected, member: Member) -> Iterator[str]:
        in_blueprint = "Blueprint" in member.specifiers
        if re.search(EXPOSING, member.specifiers) and "Category" not in member.specifiers:
            yield "needs a Category"
        if member.is_private and "BlueprintRead" in member.specifiers:
            yield "is private, so Blueprints cannot have it"
        if member.macro == "UFUNCTION" and owner.macro == "USTRUCT":
            yield "is a UFUNCTION in a struct"
        if "BlueprintPure" in member.specifiers and member.type == "void":
            yield "is pure and has no result"
        if ("BlueprintAssignable" in member.specifiers) != (member.type in self.delegates):
            yield "must be assignable if it is a dynamic delegate, and only then"
        for declared in [member.type, *(kind for kind, _ in member.parameters)]:
            if declared != "void" and not self.is_allowed(declared, in_blueprint):
                yield f"cannot have the type {declared}"
        properties = [each.name for each in owner.members if each.macro == "UPROPERTY"] + self.inherited(owner)
        taken = [name.lower() for name in [*properties, "self", "ReturnValue"]]
        names = [name.lower() for _, name in member.parameters]
        yield from (f"has a parameter that shadows {name}" for name in names if name in taken or names.count(name) > 1)
        for listed in re.findall(r'(?:AutoCreateRefTerm|DefaultToSelf) = "([\w,]+)"', member.specifiers):
            yield from (f"has no parameter {name}" for name in listed.split(",") if name.lower() not in names)

    def type_mistakes(self, owner: Reflected) -> Iterator[str]:
        if owner.name[0] != (owner.base[:1] if owner.macro == "UCLASS" else "F"):
            yield f"{owner.name} has the wrong prefix"
        if owner.body_line == 0:
            yield f"{owner.name} lacks GENERATED_BODY"
        names = [name.lower() for name in self.inherited(owner) + [each.name for each in owner.members]]
        for member in owner.members:
            yield from [f"{owner.name}::{member.name} is declared twice"] * (names.count(member.name.lower()) > 1)
            yield from (f"{owner.name}::{member.name} {each}" for each in self.member_mistakes(owner, member))

    def mistakes(self, stem: str, text: str) -> Iterator[str]:
        types = list(read_types(text))
        if len(types) != len(re.findall(r"\b(UCLASS|USTRUCT)\(", text)):
            yield "a UCLASS or USTRUCT cannot be read"
        if types and re.findall(r'#include [<"](.*)[>"]', text)[-1:] != [f"{stem}.generated.h"]:
            yield f"{stem}.generated.h must be the last include"
        conditions: list[str] = []
        for directive, condition, macro in re.findall(
            r"^#(if|endif)(.*)|\b(U(?:CLASS|STRUCT|ENUM|PROPERTY|FUNCTION))\(", text, re.M
        ):
            conditions = {"if": [*conditions, condition.strip()], "endif": conditions[:-1], "": conditions}[directive]
            if macro and conditions not in ([], ["WITH_EDITORONLY_DATA" if macro == "UPROPERTY" else "WITH_EDITOR"]):
                yield f"{macro} is inside #if {conditions[-1]}"
        for name, base, body in re.findall(r"UENUM\(BlueprintType\)\s*enum class (\w+)([^{]*)\{([^}]*)", text):
            values = re.findall(r"\w+", body.lower())
            if "uint8" not in base or not 0 < len(values) < 256 or len({"true", "false", *values}) != len(values) + 2:
                yield f"{name} must be a uint8 with 1 to 255 different values, none of them true or false"
        for arity, listed in re.findall(r"DECLARE_DYNAMIC_(?:MULTICAST_)?DELEGATE(\w*)\(([^)]*)\)", text):
            name, *rest = (each.strip() for each in listed.split(","))
            if len(rest) != 2 * ARITIES.index(arity) or not all(self.is_allowed(each, True) for each in rest[::2]):
                yield f"{name} needs a Blueprint type and a name for each parameter"
        for owner in types:
            yield from self.type_mistakes(owner)


def generated(stem: str, text: str) -> str:
    """Only actors are described member by member, because only they are the targets of calls and bindings."""
    types = list(read_types(text))
    lines = ['#include "StandInReflection.h"'] * any(each.name[0] == "A" for each in types)
    for each in types:
        described = [one.name for one in each.members if each.name[0] == "A"]
        reflect = "".join(f'StandIn::Reflect(*Made, "{name}", &{each.name}::{name});' for name in described)
        saved = "".join(f"Ar.StandInExchange({one.name});" for one in each.members if "SaveGame" in one.specifiers)
        saving = f"void StandInSaveGame(FArchive& Ar) override {{ if (Ar.IsSaveGame()) {{ {saved} }} }}" * bool(saved)
        body = f"STANDIN_CLASS({each.name}, {each.base}, {reflect}) {saving} private:" * (each.macro == "UCLASS")
        lines.append(f"#define {stem}_{each.body_line} {body}")
    return "\n".join([*lines, "#undef CURRENT_FILE_ID", f"#define CURRENT_FILE_ID {stem}", ""])


def main() -> int:
    out, headers = Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]]
    texts = {header: without_comments(header.read_text(encoding="utf-8")) for header in headers}
    checker = Checker(list(texts.values()))
    mistakes = [f"{path}: {each}" for path, text in texts.items() for each in checker.mistakes(path.stem, text)]
    out.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        if ".generated.h" in text:
            (out / f"{path.stem}.generated.h").write_text(generated(path.stem, text), encoding="utf-8")
    sys.stderr.writelines(f"{each}\n" for each in mistakes)
    return 1 if mistakes else 0


if __name__ == "__main__":
    sys.exit(main())
