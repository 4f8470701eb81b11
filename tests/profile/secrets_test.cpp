#include "libcausal/base/secrets.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <boost/algorithm/string.hpp>

namespace causal {
namespace {

/// Arguments are set apart by `¦`.
std::string cleaned_arguments(const std::string& line) {
  std::vector<std::string> words;
  boost::iter_split(words, line, boost::first_finder("¦"));
  return boost::join(without_secrets(words), "¦");
}

/// Each `§` is a secret.
void expect_hidden(const std::string& line, const std::string& secret = "hunter2") {
  const std::string hidden = boost::replace_all_copy(line, "§", "***");
  EXPECT_EQ(cleaned_arguments(boost::replace_all_copy(line, "§", secret)), hidden);
  EXPECT_EQ(cleaned_arguments(hidden), hidden);
}

TEST(Secrets, AreKnownByTheirNames) {
  for (const char* line :
       {"app¦--password=§¦-v", "app¦--token¦§¦input.txt", "app¦-password¦§", "app¦--db-pass¦§", "app¦--apiKey=§",
        "env¦PGPASSWORD=§¦psql", "env¦MYSQL_PWD=§¦SECRET_KEY_BASE=§¦AWS_SECRET_ACCESS_KEY=§", "java¦-Dapi.key=§¦Main",
        "java¦-Djavax.net.ssl.keyStorePassword=§", "redis-server¦--requirepass¦§", "app¦--client_secret¦§",
        "aws¦configure¦set¦aws_secret_access_key¦§", "docker¦run¦-e¦DB_PASSWORD=§¦--env=TOKEN=§¦app", "app¦--key¦§",
        "openssl¦enc¦-pass¦§", "app¦--auth=§", "curl¦-H¦Authorization: §¦-H¦X-Api-Key:§¦-H¦Cookie: §"}) {
    expect_hidden(line);
    if (!boost::contains(line, "--env=")) expect_hidden(line, "two words&more;'");
  }
}

TEST(Secrets, AreKnownByTheProgramThatTakesThem) {
  for (const char* line :
       {"/usr/bin/mysql¦-uroot¦-p§¦shop", "sudo¦mysqldump¦-p§", "sshpass¦-p¦§¦ssh¦-p¦22¦host", "redis-cli¦-p¦6379¦-a¦§",
        "curl¦-u¦ann:§¦https://example.org", "docker¦login¦-p¦§", "client¦-u¦ann¦-p¦§", "curl¦--user=ann:§"}) {
    expect_hidden(line);
  }
}

TEST(Secrets, AreFoundInAddressesAndConnectionStrings) {
  for (const char* line :
       {"psql¦postgres://ann:§@db:5432/shop?sslmode=require", "app¦--broker=amqp://ann:§@mq,redis://:§@cache",
        "app¦ann:§@tcp(db:3306)/shop", "psql¦host=db password=§ user=ann", "psql¦host=db password = § user=ann",
        "psql¦host=db password='§' user=ann", "app¦Server=db;User Id=ann;Pwd=§;Encrypt=yes",
        "app¦jdbc:mysql://db/shop?user=ann&password=§&ssl=1", R"(app¦{"user":"ann","password":"§"})",
        "psql¦-c¦ALTER ROLE ann PASSWORD '§'", "app¦--header=Authorization: §"}) {
    expect_hidden(line);
  }
  expect_hidden("psql¦postgres://ann:§@db/shop", "p@ss/w:rd");
  expect_hidden("curl¦-H¦Authorization: §", "Bearer abc");
}

TEST(Secrets, AreKnownByTheirShapes) {
  // In pieces, so that no scanner takes this file for a leak.
  for (const std::string& token :
       {std::string("ghp") + "_16C7e42F292c6912E7710c838347Ae178B4a", std::string("AKIA") + "IOSFODNN7EXAMPLE",
        std::string("sk") + "-proj-abc123def456ghi789", std::string("eyJ") + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln",
        std::string("Zx8Qm2LpV9rT4wYb7NcK1dHs"), std::string(40, 'a')}) {
    for (const char* line : {"app¦§", "app¦--with=§", "sh¦-c¦app § > log"}) expect_hidden(line, token);
  }
}

TEST(Secrets, AreFoundInScripts) {
  for (const char* line :
       {"sh¦-c¦PGPASSWORD=§ psql -p 5432 && echo done", "bash¦-ec¦cd db; mysql -p§ shop | gzip -p4",
        R"(sh¦-c¦curl -H "Authorization: §" --token '§' x)", R"(ssh¦host¦sh -c 'app --password "§" -v')",
        R"(sh¦-c¦export API_TOKEN="§"; run --command="mysql -p§")", R"(sh¦-c¦curl -d "{\"token\": \"§\"}" x)",
        "app: worker --token § idle"}) {
    expect_hidden(line);
  }
  expect_hidden("sh¦-c¦app --password='§' --token \"§\" -v", "two words; and more");
  EXPECT_EQ(without_secrets("TOKEN=abc ./app -j2"), "TOKEN=*** ./app -j2");
}

TEST(Secrets, LeaveOrdinaryArgumentsAlone) {
  for (const char* line :
       {"gcc¦-pthread¦-pipe¦-DHAVE_TOKEN=1¦-c¦src/token.c¦-o¦password.o¦auth/secret.o", "psql¦-U¦ann¦-p¦5432¦shop",
        "mysql¦-p¦shop", "mkdir¦-p¦build", "make¦--jobserver-auth=3,4¦token¦all", "sort¦--key=2,2¦-k¦3",
        "app¦--password-file¦/run/pw¦--no-password¦db¦--max-tokens¦100¦--tokenizer=bpe¦--key¦server.pem",
        "/nix/store/0c7c96gikmzv87i7lv3vq5s1cmfjd6zf-gcc/bin/gcc¦build/0123456789abcdef0123456789abcdef01234567/a.c",
        "rustc¦-C¦metadata=5f3a9c0d1e2b4a67¦--extern¦serde=deps/libserde-5f3a9c0d1e2b4a67.rlib",
        "git¦clone¦git@example.org:team/app.git¦ssh://git@example.org:22/app¦https://example.org:8080/@ann",
        "app¦--function¦auth::token::parse¦--line¦token.c:12¦--gtest_filter=Utf8Decoder¦ReadsUtf16AndUtf32FromFiles",
        "sh¦-c¦PWD=/src npm_config_cache=x ffmpeg -pass 1 sk-learn-model.py", "docker¦pull¦app:1@sha256:abc",
        "app¦¦"}) {
    EXPECT_EQ(cleaned_arguments(line), line);
  }
}

RC_GTEST_PROP(Secrets, AnyTextIsSafeToSearch, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(
      rc::gen::element<std::string>("¦", " ", "'", "\"", "\\", "=", ":", "@", "://", "-c", "-p", "-u", "curl", "mysql",
                                    "token", "--key", "x", ";", "{"));
  const std::string line = boost::join(pieces, "");
  RC_ASSERT(cleaned_arguments("--password=hunter2¦" + line).find("hunter2") == std::string::npos);
}

}  // namespace
}  // namespace causal
