import { useEffect, useRef, useState } from "preact/hooks";
import Plot from "uplot";
import type { Output } from "../api.ts";
import { useQuery } from "../data.ts";
import { dateLocales, dollars, fullCost, link, percent, short, shortCost, whole } from "../format.ts";
import { Card, Choice, Empty, Gauge, Header, Loaded, Stat } from "../kit.tsx";
import { say } from "../messages.ts";
import { CapReached } from "./overview.tsx";

type Total = Output<"usage">["total"];

interface Measure {
  name: string;
  of(total: Total): number;
  format(value: number): string;
  /** The top of its scale, if that is fixed. */
  most?: number;
}

const REFRESH_MS = 5000;
const CHART_HEIGHT_PX = 260;
const RANGES = { ...Object.fromEntries([7, 30, 90].map((count) => [say.days({ count }), count])), [say.year()]: 365 };
const MEASURES = {
  cost: { name: say.cost(), of: ({ usd }) => usd, format: dollars },
  tokens: { name: say.tokens(), of: ({ inputTokens, outputTokens }) => inputTokens + outputTokens, format: short },
  cacheHits: {
    name: say.cacheHits(),
    of: (total) => total.cachedTokens / (total.inputTokens || 1),
    format: (share) => percent(share, 1),
    most: 1,
  },
} satisfies Record<string, Measure>;
const MEASURES_BY_NAME = Object.fromEntries(Object.values<Measure>(MEASURES).map((measure) => [measure.name, measure]));

export function Usage() {
  const [days, setDays] = useState(30);
  const [chosen, setMeasure] = useState<Measure>();
  const query = useQuery("usage", { days }, REFRESH_MS);
  // A local model costs nothing, and its chart of cost would be empty.
  const measure = chosen ?? (query.data?.total.usd === 0 ? MEASURES.tokens : MEASURES.cost);
  return (
    <>
      <Header title={say.usage()} note={say.usageNote()}>
        <Choice label={say.period()} options={RANGES} value={days} onChoose={setDays} />
      </Header>
      {query.data && <CapReached {...query.data.today} />}
      <Loaded query={query}>
        {({ total, today, day, model, chat, job }) =>
          total.calls === 0 ? (
            <Card>
              <Empty>
                {say.noUsage()} <a href={link("chat")}>{say.chatToSeeCost()}</a>
              </Empty>
            </Card>
          ) : (
            <>
              <div class="stats">
                <Stat label={say.cost()} value={shortCost(total)} title={fullCost(total)} note={say.inDays({ days })} />
                <Stat
                  label={say.tokens()}
                  value={short(MEASURES.tokens.of(total))}
                  note={say.outputShare({ count: short(total.outputTokens) })}
                />
                <Stat
                  label={say.cacheHits()}
                  value={percent(total.cachedTokens, total.inputTokens)}
                  note={say.ofInputTokens()}
                />
                <Stat
                  label={say.modelCalls()}
                  value={whole(total.calls)}
                  note={say.perDay({ count: short(total.calls / days) })}
                />
              </div>
              <p class="note">
                {say.todayOfCaps({
                  usd: dollars(today.usd),
                  usdCap: dollars(today.usd_per_day),
                  tokens: short(today.tokens),
                  tokenCap: short(today.tokens_per_day),
                })}{" "}
                {total.estimatedCalls > 0 && say.estimatedCalls({ count: total.estimatedCalls })}
              </p>
              <Card
                title={say.byDay()}
                aside={
                  <Choice<Measure>
                    label={say.measure()}
                    options={MEASURES_BY_NAME}
                    value={measure}
                    onChoose={setMeasure}
                  />
                }
              >
                <Chart days={day} measure={measure} />
              </Card>
              <div class="columns">
                <Bars title={say.byModel()} totals={model} measure={measure} />
                <Bars title={say.byChat()} totals={chat} measure={measure} />
                <Bars title={say.byJob()} totals={job} measure={measure} />
              </div>
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Bars({ title, totals, measure }: { title: string; totals: Total[]; measure: Measure }) {
  const sorted = totals.toSorted((a, b) => measure.of(b) - measure.of(a));
  const most = measure.most ?? Math.max(...totals.map(measure.of));
  return (
    <Card title={title}>
      {sorted.map((total) => (
        <div class="block bar">
          <span class="title">{total.name}</span>
          <strong>{measure === MEASURES.cost ? fullCost(total) : measure.format(measure.of(total))}</strong>
          <Gauge label={total.name} value={measure.of(total)} max={most} />
          <span class="note">
            {say.totals({
              calls: total.calls,
              tokens: short(MEASURES.tokens.of(total)),
              share: percent(total.cachedTokens, total.inputTokens),
            })}
          </span>
        </div>
      ))}
      {totals.length === 0 && <Empty>{say.noneInPeriod()}</Empty>}
    </Card>
  );
}

function Chart({ days, measure }: { days: Total[]; measure: Measure }) {
  const frame = useRef<HTMLDivElement>(null);
  const label = days.map((day) => `${day.name}: ${measure.format(measure.of(day))}`).join(", ");
  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    // Read at each drawing, so that the canvas follows the theme.
    const colour = (name: string) => (): string => getComputedStyle(element).getPropertyValue(name);
    const dayAt = (index: number): string => {
      const name = days[index]?.name;
      return name
        ? new Date(name).toLocaleDateString(dateLocales, { month: "short", day: "numeric", timeZone: "UTC" })
        : "";
    };
    const axis = {
      stroke: colour("--muted"),
      font: `12px ${getComputedStyle(element).fontFamily}`,
      ticks: { show: false },
    };
    const size = () => ({ width: element.clientWidth, height: CHART_HEIGHT_PX });
    const options: Plot.Options = {
      ...size(),
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      legend: { markers: { show: false } },
      scales: {
        x: { time: false, range: [-0.5, days.length - 0.5] },
        y: { range: (_, __, most) => [0, measure.most ?? (most * 1.1 || 1)] },
      },
      axes: [
        {
          ...axis,
          size: 28,
          space: 70,
          incrs: [1, 2, 7, 14, 30, 61, 91],
          grid: { show: false },
          values: (_, at) => at.map(dayAt),
        },
        {
          ...axis,
          size: 60,
          space: 44,
          grid: { stroke: colour("--line"), width: 1 },
          values: (_, at) => at.map(measure.format),
        },
      ],
      series: [
        { label: say.day(), value: (_, index) => dayAt(index) || "–" },
        {
          label: measure.name,
          fill: colour("--accent"),
          width: 0,
          points: { show: false },
          paths: Plot.paths.bars?.({ size: [0.7, 48], radius: [0.15, 0] }),
          value: (_, value) => (value === null ? "–" : measure.format(value)),
        },
      ],
    };
    const plot = new Plot(options, [days.map((_, index) => index), days.map(measure.of)], element);
    const resizing = new ResizeObserver(() => plot.setSize(size()));
    resizing.observe(element);
    const theme = matchMedia("(prefers-color-scheme: dark)");
    theme.onchange = () => plot.redraw();
    return () => {
      theme.onchange = null;
      resizing.disconnect();
      plot.destroy();
    };
  }, [label, measure]);
  return <div ref={frame} class="chart" role="img" aria-label={label} />;
}
