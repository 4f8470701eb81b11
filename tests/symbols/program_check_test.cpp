#include "libcausal/symbols/program_check.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include "libcausal/base/error.h"
#include "tests/symbols/workshop.h"

namespace causal::symbols {
namespace {

class Checks : public Workshop {
 protected:
  ProgramCheck check(const std::string& program) const {
    return check_program(program, {"/usr/bin:/bin", "", path("")});
  }

  ProgramCheck build(const std::string& source, const std::string& flags) const {
    write("a.c", source);
    EXPECT_TRUE(shell("cc -w a.c -o a " + flags));
    return check("./a");
  }

  std::vector<ProgramProblem::Kind> problems_with(const std::string& source, const std::string& flags) const {
    std::vector<ProgramProblem::Kind> kinds;
    for (const ProgramProblem& problem : build(source, flags).problems) kinds.push_back(problem.kind);
    return kinds;
  }

  void expect_refusal(const std::string& program, ExitStatus status, const std::string& text) const {
    try {
      check(program);
      ADD_FAILURE() << program << " was accepted";
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), status);
      EXPECT_THAT(error.what(), testing::HasSubstr(text));
    }
  }
};

TEST_F(Checks, RefusesWhatCannotStart) {
  expect_refusal("./absent", ExitStatus::kNotFound, "no such file");
  expect_refusal("", ExitStatus::kNotFound, "not found");
  expect_refusal("./src", ExitStatus::kCannotExecute, "not a regular file");
  expect_refusal("src/shapes.cpp", ExitStatus::kCannotExecute, "chmod +x");
  expect_refusal(write("lost", "#!/no/shell\n"), ExitStatus::kNotFound, "/no/shell, the interpreter");
  expect_refusal(write("dos", "#!/bin/sh\r\n"), ExitStatus::kNotFound, "carriage return");
  expect_refusal("dos", ExitStatus::kNotFound, "write ./dos");
}

TEST_F(Checks, FollowsScripts) {
  const ProgramCheck script = check(write("script", "#! /usr/bin/env sh\n"));
  EXPECT_TRUE(script.is_script);
  EXPECT_EQ(script.executable, "/usr/bin/sh");
  EXPECT_THAT(script.problems, testing::IsEmpty());
  EXPECT_FALSE(check(write("bare", "echo\n")).all_code_is_known());
}

TEST_F(Checks, NamesEachProblem) {
  using Kind = ProgramProblem::Kind;
  using testing::ElementsAre;
  EXPECT_THAT(problems_with("int main() {}", "-g"), ElementsAre());
  EXPECT_THAT(problems_with("int main() {}", ""), ElementsAre(Kind::kNoDebugInformation));
  EXPECT_THAT(problems_with("void _start() {}", "-nostdlib -static"), ElementsAre(Kind::kStatic));
  EXPECT_THAT(problems_with("void _start() {}", "-nostdlib -static-pie"), ElementsAre(Kind::kStatic));
  EXPECT_THAT(problems_with("__attribute__((section(\".go.buildinfo\"))) int go = 1; int main() {}", ""),
              ElementsAre(Kind::kGo));
#if defined(__x86_64__)
  EXPECT_THAT(problems_with("void _start() {}", "-nostdlib -m32"), ElementsAre(Kind::kForeign));
#endif
  if (getuid() == 0) {
    EXPECT_THAT(problems_with("int main() {}", "-g && chown 65534 a && chmod u+s a"), ElementsAre(Kind::kPrivileged));
  }
}

TEST_F(Checks, FindsLibrariesAndWhatTheyHold) {
  write("b.c", "const char* name() { return \"_coz_get_counter\"; }");
  ASSERT_TRUE(shell("mkdir lib && cc -g -shared -fPIC b.c -o lib/libb.so"));
  const ProgramCheck linked = build("const char* name(); int main() { name(); }", "-Llib -lb '-Wl,-rpath,$ORIGIN/lib'");
  EXPECT_THAT(linked.libraries,
              testing::IsSupersetOf({testing::EndsWith("/lib/libb.so"), testing::EndsWith("/libc.so.6")}));
  EXPECT_TRUE(linked.has_progress_points);
  EXPECT_TRUE(linked.all_code_is_known());
  EXPECT_THAT(linked.problems, testing::IsEmpty());

  EXPECT_THAT(build("const char* name(); int main() { name(); }", "-Llib -lb").missing_libraries,
              testing::ElementsAre("libb.so"));
  const ProgramCheck launcher = build("#include <stdlib.h>\nint main() { system(\"true\"); }", "");
  EXPECT_TRUE(launcher.may_load_more_code);
  EXPECT_FALSE(launcher.has_progress_points);
}

}  // namespace
}  // namespace causal::symbols
