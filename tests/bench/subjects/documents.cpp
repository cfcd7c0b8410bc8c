// documents.cpp: builds, prints, parses, edits and packs JSON documents with nlohmann-json.
#include <nlohmann/json.hpp>

#include <cstdio>
#include <random>
#include <string>

using nlohmann::json;

namespace
{

std::minstd_rand generator;

int below(int limit)
{
    return static_cast<int>(generator() % limit);
}

std::string word(int longest)
{
    std::string text(1 + below(longest), ' ');
    for (char &c : text)
        c = static_cast<char>('a' + below(26));
    return text;
}

// Training: a long list of records with the same keys.
json events()
{
    json list = json::array();
    for (int i = 0; i < 9000; i++) {
        json event = {{"id", i}, {"user", word(12)}, {"ok", below(10) > 0}};
        event["message"] = "\"" + word(40) + "\"\n";
        event["seconds"] = below(100000) / 1000.0;
        event["origin"] = {{"host", word(10)}, {"port", below(65536)}, {"proxy", nullptr}};
        for (int tags = below(5); tags > 0; tags--)
            event["tags"].push_back(word(6));
        list.push_back(std::move(event));
    }
    return list;
}

// Timing: a deep tree with keys of all sorts.
json catalogue(int depth)
{
    json node = {{"title", "The " + word(40)}, {"stock", below(2000) - 100}};
    for (int i = below(4); i > 0; i--)
        node["sizes"].push_back({below(300), below(4000) / 8.0});
    for (int i = 0; depth > 0 && i < 5; i++)
        node[word(9) + std::to_string(i)] = catalogue(depth - 1);
    return node;
}

std::size_t edit(json &value)
{
    if (value.is_string())
        return value.get_ref<std::string &>().append("!").size();
    if (value.is_number_integer())
        value = value.get<long>() + 1;
    std::size_t weight = 1;
    if (value.is_structured())
        for (json &member : value)
            weight += edit(member);
    return weight;
}

void exercise(const json &document, int indent)
{
    std::string text = document.dump(indent);
    json parsed = json::parse(text);
    json edited = parsed;
    std::size_t weight = edit(edited);
    std::vector<std::uint8_t> packed = json::to_cbor(edited);
    std::printf("%zx %zu %zu %d %d\n", std::hash<std::string>()(text), weight, packed.size(),
                parsed == document, json::from_cbor(packed) == edited);
}

} // namespace

int main(int argc, char **argv)
{
    std::string workload = argc == 3 ? argv[1] : "";
    if (workload != "events" && workload != "catalogue") {
        std::fputs("usage: documents events|catalogue REPEATS\n", stderr);
        return 2;
    }
    for (int repeats = std::stoi(argv[2]); repeats > 0; repeats--) {
        if (workload == "events")
            exercise(events(), 2);
        else
            exercise(catalogue(6), -1);
    }
}
