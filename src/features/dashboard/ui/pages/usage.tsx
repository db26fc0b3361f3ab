import { useEffect, useRef, useState } from "preact/hooks";
import Plot from "uplot";
import { counted } from "../../../../base/text.ts";
import { formatCost } from "../../../../store/usage.ts";
import type { Output } from "../api.ts";
import { useQuery } from "../data.ts";
import { dollars, link, percent, short, whole } from "../format.ts";
import { Card, Choice, Empty, Gauge, Header, Loaded, Stat } from "../kit.tsx";

type Total = Output<"usage">["total"];

interface Measure {
  name: string;
  of(total: Total): number;
  format(value: number): string;
  /** The top of its scale, if that is fixed. */
  most?: number;
}

const CHART_HEIGHT_PX = 260;
const RANGES = { "7 days": 7, "30 days": 30, "90 days": 90, Year: 365 };
const MEASURES = {
  Cost: { name: "Cost", of: ({ usd }) => usd, format: dollars },
  Tokens: { name: "Tokens", of: ({ inputTokens, outputTokens }) => inputTokens + outputTokens, format: short },
  "Cache hits": {
    name: "Cache hits",
    of: (total) => total.cachedTokens / (total.inputTokens || 1),
    format: (share) => percent(share, 1),
    most: 1,
  },
} satisfies Record<string, Measure>;

export function Usage() {
  const [days, setDays] = useState(30);
  const [chosen, setMeasure] = useState<Measure>();
  const query = useQuery("usage", { days });
  // A local model costs nothing, and its chart of cost would be empty.
  const measure = chosen ?? (query.data?.total.usd === 0 ? MEASURES.Tokens : MEASURES.Cost);
  return (
    <>
      <Header title="Usage" note="Every model call, from chats, jobs and background work">
        <Choice label="Period" options={RANGES} value={days} onChoose={setDays} />
      </Header>
      <Loaded query={query}>
        {({ total, day, model, chat, job }) =>
          total.calls === 0 ? (
            <Card>
              <Empty>
                No model was called in this period. <a href={link("chat")}>Start a chat</a>, and its cost appears here.
              </Empty>
            </Card>
          ) : (
            <>
              <div class="stats">
                <Stat label="Cost" value={formatCost(total)} note={`in ${days} days`} />
                <Stat
                  label="Tokens"
                  value={short(MEASURES.Tokens.of(total))}
                  note={`${short(total.outputTokens)} of them output`}
                />
                <Stat
                  label="Cache hits"
                  value={percent(total.cachedTokens, total.inputTokens)}
                  note="of input tokens"
                />
                <Stat
                  label="Model calls"
                  value={whole(total.calls)}
                  note={`${short(Math.round(total.calls / days))} a day`}
                />
              </div>
              <Card
                title="By day"
                aside={<Choice<Measure> label="Measure" options={MEASURES} value={measure} onChoose={setMeasure} />}
              >
                <Chart days={day} measure={measure} />
              </Card>
              <div class="columns">
                <Bars title="By model" totals={model} measure={measure} />
                <Bars title="By chat" totals={chat} measure={measure} />
                <Bars title="By job" totals={job} measure={measure} />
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
          <strong>{measure === MEASURES.Cost ? formatCost(total) : measure.format(measure.of(total))}</strong>
          <Gauge label={total.name} value={measure.of(total)} max={most} />
          <span class="note">
            {counted(total.calls, "call")} · {short(MEASURES.Tokens.of(total))} tokens ·{" "}
            {percent(total.cachedTokens, total.inputTokens)} cached
          </span>
        </div>
      ))}
      {totals.length === 0 && <Empty>None in this period.</Empty>}
    </Card>
  );
}

function Chart({ days, measure }: { days: Total[]; measure: Measure }) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    // Read at each drawing, so that the canvas follows the theme.
    const colour = (name: string) => (): string => getComputedStyle(element).getPropertyValue(name);
    const dayAt = (index: number): string => {
      const name = days[index]?.name;
      return name ? new Date(name).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC" }) : "";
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
        { label: "Day", value: (_, index) => dayAt(index) || "–" },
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
  }, [days, measure]);
  const label = days.map((day) => `${day.name}: ${measure.format(measure.of(day))}`).join(", ");
  return <div ref={frame} class="chart" role="img" aria-label={label} />;
}
