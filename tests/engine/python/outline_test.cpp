// What is read of Python source without running it.
#include "core/lists.h"
#include "core/text.h"
#include "kernel/source/source_files.h"
#include "python/outline.h"
#include "support/test_project.h"

#include <rapidcheck.h>

using namespace tutti;
using namespace tutti::test;

namespace {

std::string parametersOf(const std::string& source) {
    const python::Definition found = python::definitionIn(source, "k").value();
    const auto names = listOf(found.parameters, [](const auto& one) { return one.name + (one.isConstant ? "!" : ""); });
    return (found.isKernel ? "kernel " : "function ") + join(names, " ");
}

} // namespace

class OutlineTest : public QObject {
    Q_OBJECT

private slots:
    void findsAKernelsParameters() {
        QCOMPARE(
            parametersOf("@triton.autotune(\n  [f(')')],  # def k(no):\n)\n@triton.jit(repr=g)\n"
                         "def k(a, b: tl.int64 = (1, 2),  # c,\r\n\tB : 'tl.constexpr', *, D: constexpr = 4): pass"),
            "kernel a b B! D!");
        QCOMPARE(parametersOf("@jit\ndef other(): pass\n'''\n@jit\n'''\ndef k(x='constexpr'): pass"), "function x");
        QVERIFY(!python::definitionIn("def kk(): pass\ns = 'def k():'", "k"));
    }

    void findsEveryFormOfImport() {
        QCOMPARE(join(python::importsIn("\xef\xbb\xbfimport a, b.c as d; from e import (f,\n g as h)\n"
                                        "from . import i\nfrom ..j import *\nif x: import \\\n k\n"
                                        "s = 'import no'  # import no\nimportant = 1\nfrom .import l"),
                      " "),
                 "a b.c e e.f e.g . .i ..j k . .l");
    }

    void commentsAndStringsHideNothingAndAddNothing() {
        const std::vector<std::string> noise{"import no", "def k(no):", "(", ")", "#", "\\\\", "@jit", ";", " ", ","};
        QVERIFY(rc::check([&] {
            const auto text = [&] {
                return join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(noise)), "");
            };
            std::string source;
            for (const char* line : {"import a", "@triton.jit", "def k(x, N: tl.constexpr): pass"}) {
                source += line + ("  # " + text() + ".\n");
            }
            source += "s = \"" + text() + "\"\nt = '''" + text() + "\n" + text() + "'''\nimport b";
            RC_ASSERT(join(python::importsIn(source), " ") == "a b");
            RC_ASSERT(parametersOf(source) == "kernel x N!");
        }));
    }

    void theSourcesOfAModuleAreAllThatItImports() {
        const TestProject project("");
        project.write("lib/__init__.py", "");
        project.write("lib/ops/__init__.py", "");
        project.write("lib/ops/k.py", "import os, triton, far\nfrom ..common import f\nfrom lib import settings\n"
                                      "sys.path.insert(0, os.path.join(here, 'vendor'))\nimport vendored");
        for (const char* name : {"lib/common.py", "lib/settings.py", "lib/unused.py", "more/far.py", "more/triton.py",
                                 "lib/ops/vendor/vendored.py"}) {
            project.write(name, "");
        }
        const auto names = listOf(SourceFiles(project.folder(), "lib/ops/k.py", {"-Imore"}).files(),
                                  [&](const Path& file) { return relative(file, project.folder()).string(); });
        QCOMPARE(join(names, " "), "lib/__init__.py lib/common.py lib/ops/__init__.py lib/ops/k.py "
                                   "lib/ops/vendor/vendored.py lib/settings.py more/far.py");
    }
};

QTEST_GUILESS_MAIN(OutlineTest)
#include "outline_test.moc"
