"""The ways to build a program that the benchmark compares. A new way is one row of VARIANTS."""

from dataclasses import dataclass
from enum import Enum, auto


@dataclass(frozen=True)
class Compiler:
    name: str
    c: str
    cxx: str
    sampling: str  # the guide's flags, for the sampled build and the optimised one
    use: str  # the option that takes a sample profile
    export: str = ""
    numbers_copies: bool = False  # of a line, in the upper bits of its discriminators

    @property
    def is_gcc(self) -> bool:
        return self.name.startswith("gcc")


CLANG = Compiler("clang", "clang-22", "clang++-22",
                 "-gline-tables-only -fdebug-info-for-profiling -funique-internal-linkage-names "
                 "-Wl,--build-id", "-fprofile-sample-use")
GCC_12 = Compiler("gcc12", "gcc-12", "g++-12", "-g -Wl,--build-id", "-fauto-profile",
                  "--format gcov --gcov-version 2")
GCC_16 = Compiler("gcc16", "x86_64-conda-linux-gnu-gcc", "x86_64-conda-linux-gnu-g++",
                  "-g -Wl,--build-id", "-fauto-profile", "--format gcov --gcov-version 3",
                  numbers_copies=True)


class Profile(Enum):
    NONE = auto()
    COLLECTED = auto()  # by profhub collect
    EXACT = auto()  # by callgrind, as a sample profile
    INSTRUMENTED = auto()
    BOLT = auto()  # collected, for llvm-bolt in place of the compiler


@dataclass(frozen=True)
class Variant:
    compiler: Compiler
    label: str
    profile: Profile = Profile.COLLECTED
    flags: str = ""  # for the profiled build and the optimised one
    use_flags: str = ""  # for the optimised build alone
    collect: str = ""
    stripped: bool = False  # a stripped copy is sampled, so that collect sends addresses
    export: str = ""
    seconds: float = 5  # of training, for collect
    after: str = ""  # the variant whose optimised program is profiled, for a second round
    default: bool = True  # whether it runs without being named

    @property
    def name(self) -> str:
        return f"{self.compiler.name}-{self.label}"


PROBES = "-fpseudo-probe-for-profiling"
FRAME_POINTERS = "-fno-omit-frame-pointer"

# As in docs/guides/bolt.md. The relocations change nothing that is loaded.
KEEP_RELOCATIONS = "-Wl,--emit-relocs"
BOLT_OPTIONS = ("--reorder-blocks=ext-tsp --reorder-functions=cdsort --split-functions "
                "--split-all-cold")

# docs/guides/gcc.md gives the reasons for these.
GCC_16_ADVICE = "-O3 -fprofile-partial-training"
FEW_VECTORS = "-fvect-cost-model=very-cheap"

VARIANTS = {variant.name: variant for variant in [
    Variant(CLANG, "plain", Profile.NONE),
    Variant(CLANG, "again", Profile.NONE),
    Variant(CLANG, "timer", collect="--method timer"),
    Variant(CLANG, "timer-1s", collect="--method timer", seconds=1),
    Variant(CLANG, "tracer", collect="--method software", use_flags=KEEP_RELOCATIONS),
    Variant(CLANG, "addresses", collect="--method software", stripped=True),
    Variant(CLANG, "tracer-bolt", Profile.BOLT, collect="--method software", stripped=True,
            after="clang-tracer"),
    Variant(CLANG, "default-1s", seconds=1),
    Variant(CLANG, "exact", Profile.EXACT),
    Variant(CLANG, "instrumented", Profile.INSTRUMENTED),
    Variant(CLANG, "instrumented-no-sizes", Profile.INSTRUMENTED,
            use_flags="-mllvm -disable-memop-opt"),
    Variant(CLANG, "second-round", collect="--method software", after="clang-tracer",
            default=False),
    Variant(CLANG, "probes", flags=PROBES, collect="--method software", default=False),
    Variant(CLANG, "contexts", flags=FRAME_POINTERS, collect="--method software --contexts",
            export="--preinline", default=False),
    Variant(CLANG, "probes-contexts", flags=f"{PROBES} {FRAME_POINTERS}",
            collect="--method software --contexts", export="--preinline", default=False),
    Variant(CLANG, "flow-sensitive", flags="-mllvm -enable-fs-discriminator",
            collect="--method software", default=False),
    Variant(CLANG, "no-inference", collect="--method software",
            use_flags="-fno-sample-profile-use-profi", default=False),
    Variant(CLANG, "timer-1s-raw", collect="--method timer", seconds=1, export="--raw-counts",
            default=False),
    Variant(GCC_12, "plain", Profile.NONE),
    Variant(GCC_12, "tracer", collect="--method software"),
    Variant(GCC_12, "exact", Profile.EXACT),
    Variant(GCC_12, "tracer-few-vectors", collect="--method software", use_flags=FEW_VECTORS,
            default=False),
    Variant(GCC_12, "exact-few-vectors", Profile.EXACT, use_flags=FEW_VECTORS),
    Variant(GCC_12, "instrumented", Profile.INSTRUMENTED),
    Variant(GCC_16, "plain", Profile.NONE),
    Variant(GCC_16, "O3", Profile.NONE, use_flags="-O3", default=False),
    Variant(GCC_16, "tracer", collect="--method software", use_flags=GCC_16_ADVICE),
    Variant(GCC_16, "exact", Profile.EXACT, use_flags=GCC_16_ADVICE),
    Variant(GCC_16, "exact-O2", Profile.EXACT, default=False),
    Variant(GCC_16, "instrumented", Profile.INSTRUMENTED),
]}
