"""Each rule of the header tool refuses a header that breaks it."""

import unittest

from header_tool import Checker

GOOD = """#include "CoreMinimal.h"
#include "Door.generated.h"
UENUM(BlueprintType)
enum class ESide : uint8 { Left, Right };
DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FOpened, float, Angle);
UCLASS()
class UDoor : public UActorComponent
{
    GENERATED_BODY()
public:
    UPROPERTY(BlueprintReadOnly, Category = "Door")
    int32 Width = 0;
    UFUNCTION(BlueprintPure, Category = "Door")
    bool IsOpen(ESide Side) const;
};
"""

BREAKS = [
    ("UENUM", '#include "Late.h"\nUENUM', "last include"),
    ("Right", "True", "true or false"),
    (": uint8", ": int32", "uint8"),
    ("float, Angle", "float", "a name for each"),
    ("class UDoor", "class ADoor", "prefix"),
    ("GENERATED_BODY()", "", "GENERATED_BODY"),
    ("public:", "private:", "private"),
    ("public:", "public:\n#if ENGINE_MAJOR_VERSION > 4", "inside #if"),
    ('BlueprintPure, Category = "Door"', "BlueprintPure", "Category"),
    ("int32 Width", "double Width", "type double"),
    ("int32 Width", "TArray<TArray<int32>> Width", "type TArray"),
    ("ESide Side", "ESide width", "shadows"),
    ("IsOpen", "IsActive", "twice"),
    ("bool IsOpen", "void IsOpen", "no result"),
]


class Rules(unittest.TestCase):
    def test_each_rule(self) -> None:
        self.assertEqual(list(Checker([GOOD]).mistakes("Door", GOOD)), [])
        for old, new, words in BREAKS:
            with self.subTest(new):
                text = GOOD.replace(old, new)
                self.assertIn(words, "\n".join(Checker([text]).mistakes("Door", text)))


if __name__ == "__main__":
    unittest.main()
