// One page with no script and nothing to fetch. Its charts are SVG.

#include "winnow/commands/cache_reports.h"
#include "winnow/commands/web.h"
#include "winnow/engine/memory_report.h"

namespace winnow {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="refresh" content="5"><link rel="icon" href="data:,"><title>Winnow</title>
<style>
:root { color-scheme: light dark; --line: #2a7ab9; --faint: #8884; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 1.5rem auto; padding: 0 1rem; }
h1 { font-size: 1.4rem; margin: 0; } h2 { font-size: 1rem; margin: 0 0 .4rem; } p { margin: .2rem 0; }
main { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 1rem; margin-top: 1rem; }
section { border: 1px solid var(--faint); border-radius: 6px; padding: .8rem; min-width: 0; }
svg { width: 100%; font-size: 12px; } text { fill: currentColor; } line { stroke: var(--faint); }
polyline { fill: none; stroke: var(--line); stroke-width: 2; } circle { fill: var(--line); }
table { width: 100%; border-collapse: collapse; table-layout: fixed; } th { text-align: left; }
td:first-child { font-family: monospace; white-space: pre; overflow: hidden; text-overflow: ellipsis; }
th + th, td + td { text-align: right; width: 6rem; }
</style>
)";

std::string as_html(std::string_view text) {
  std::string html;
  for (const char c : text)
    html += std::string_view("&<>\"'").contains(c) ? fmt::format("&#{};", +c) : std::string(1, c);
  return html;
}

std::string bytes_text(double bytes) { return format_bytes(static_cast<std::uint64_t>(bytes)); }
std::string count_text(double count) { return fmt::format("{:.0f}", count); }

struct Chart {
  struct Point {
    double across;  // From 0 to 1.
    double value;
  };

  std::string_view title;
  std::string (*format)(double value);
  double least_top = 0;
  std::vector<Point> points;
  std::vector<std::string> labels;  // Spread evenly along the bottom.
};

std::string section(std::string_view title, std::string_view body) {
  return fmt::format("<section><h2>{}</h2>{}</section>\n", title, body);
}

std::string draw(const Chart& chart) {
  constexpr double kLeft = 66;
  constexpr double kWidth = 404;
  constexpr double kBottom = 130;
  constexpr double kHeight = 120;
  if (chart.points.size() < 2) return section(chart.title, "<p>Too little traffic so far.</p>");
  const double top = std::max(chart.least_top, std::ranges::max(chart.points, {}, &Chart::Point::value).value);

  std::string svg = fmt::format(R"(<svg viewBox="0 0 500 155" role="img" aria-label="{}">)", chart.title);
  for (const double level : {0.0, 0.5, 1.0}) {
    svg += fmt::format(
        R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/><text x="{3}" y="{2}" dy="4" text-anchor="end">{4}</text>)",
        kLeft, kLeft + kWidth, kBottom - level * kHeight, kLeft - 6, chart.format(level * top));
  }
  for (std::size_t i = 0; i < chart.labels.size(); ++i) {
    svg += fmt::format(R"(<text x="{:.0f}" y="150" text-anchor="middle">{}</text>)",
                       kLeft + kWidth * ratio(i, chart.labels.size() - 1), chart.labels[i]);
  }
  std::string line;
  for (const auto [across, value] : chart.points) {
    const double x = kLeft + across * kWidth;
    const double y = kBottom - value / top * kHeight;
    line += fmt::format("{:.1f},{:.1f} ", x, y);
    if (chart.points.size() == chart.labels.size())
      svg +=
          fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4"><title>{}</title></circle>)", x, y, chart.format(value));
  }
  return section(chart.title, fmt::format(R"({}<polyline points="{}"/></svg>)", svg, line));
}

std::string draw_history(const Engine& engine) {
  Chart hits{"Hit ratio", percent_text, 1};
  Chart memory{"Memory", bytes_text, static_cast<double>(engine.settings.eviction.maxmemory)};
  Chart evictions{"Evictions a second", count_text, 2};
  const std::deque<Insight::Moment>& moments = engine.cache.insight.moments();
  for (std::size_t i = 1; i < moments.size(); ++i) {
    const Insight::Moment& before = moments[i - 1];
    const Insight::Moment& now = moments[i];
    const double across =
        static_cast<double>(now.time - moments[0].time) / static_cast<double>(moments.back().time - moments[0].time);
    if (const std::uint64_t reads = now.hits + now.misses - before.hits - before.misses)
      hits.points.push_back({across, ratio(now.hits - before.hits, reads)});
    memory.points.push_back({across, static_cast<double>(now.used_memory)});
    evictions.points.push_back(
        {across, 1000 * ratio(now.evictions - before.evictions, static_cast<std::size_t>(now.time - before.time))});
  }
  const Millis span = moments.empty() ? 0 : moments.back().time - moments[0].time;
  hits.labels = memory.labels = evictions.labels = {fmt::format("{} s ago", span / 1000), "now"};
  return draw(hits) + draw(memory) + draw(evictions);
}

std::string draw_curve(const Engine& engine) {
  Chart chart{"Predicted miss ratio by maxmemory", percent_text, 0.01};
  if (engine.settings.eviction.maxmemory == 0) return section(chart.title, "<p>Set maxmemory to see it.</p>");
  for (const Insight::Prediction& point : engine.cache.insight.curve()) {
    chart.points.push_back({ratio(chart.points.size(), Miniatures::kSizes.size() - 1), point.miss_ratio});
    chart.labels.push_back(format_bytes(point.maxmemory) +
                           (chart.labels.size() == Miniatures::kPresentSize ? " (now)" : ""));
  }
  return draw(chart);
}

std::string list_keys(std::string_view title, std::string_view unit, std::string (*format)(double),
                      std::vector<TopKey> keys, const User& user) {
  std::string table = fmt::format("<table><tr><th>Key<th>Database<th>{}", unit);
  for (const TopKey& key : visible_keys(std::move(keys), user, 10))
    table += fmt::format("<tr><td>{}<td>{}<td>{}", as_html(quote_word(key.name)), key.database,
                         format(static_cast<double>(key.amount)));
  return section(title, table + "</table>");
}

}  // namespace

std::string render_dashboard(Engine& engine, const User& user) {
  Cache& cache = engine.cache;
  std::string page =
      fmt::format("{}<h1>Winnow</h1><p>{} keys in {}, under {}.</p>\n", kHead, cache.keyspace.key_count(),
                  format_bytes(cache.heap.used()), engine.settings.eviction.policy.name);
  for (const std::string& sentence : diagnose(engine, user)) page += fmt::format("<p>{}</p>\n", as_html(sentence));
  return page + "<main>" + draw_history(engine) + draw_curve(engine) +
         list_keys("Hot keys", "Requests", count_text, cache.insight.hot_keys(), user) +
         list_keys("Big keys", "Size", bytes_text, cache.insight.big_keys(), user) + "</main></html>\n";
}

}  // namespace winnow
