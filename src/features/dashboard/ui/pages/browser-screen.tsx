// The picture of the browser's page, which passes on a finger, a mouse and a keyboard.

import { useEffect, useRef } from "preact/hooks";
import { KEYS } from "../../../browser/protocol.ts";
import { say } from "../messages.ts";
import { drive, type View } from "./browser-link.ts";

/** A finger that moves less has tapped. */
const TAP_PIXELS = 8;

const fitting = (pixels: number): number => Math.min(2000, Math.max(200, Math.floor(pixels)));

/** A finger scrolls the page, unless it `drags`, as a slider needs. */
export function Screen({ picture, drags }: { picture: View["picture"]; drags: boolean }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const finger = useRef<{ x: number; y: number; hasMoved: boolean } | undefined>(undefined);

  // Only a new width counts: a phone's keyboard changes the height, and the page would jump under it.
  useEffect(() => {
    const frame = canvas.current?.parentElement;
    let width = 0;
    const observer = new ResizeObserver(() => {
      // It also hears of the frame leaving the page, when the browser has been handed back.
      if (!frame?.isConnected || frame.offsetWidth === width) return;
      width = frame.offsetWidth;
      void drive({ type: "size", width: fitting(frame.clientWidth), height: fitting(frame.clientHeight) });
    });
    if (frame) observer.observe(frame);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (!picture) return;
    const { jpeg, width, height } = picture;
    void createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (char) => char.charCodeAt(0))])).then((image) => {
      if (canvas.current)
        Object.assign(canvas.current, { width, height }).getContext("2d")?.drawImage(image, 0, 0, width, height);
      image.close();
    });
  }, [picture]);

  function pointOf({ offsetX, offsetY }: MouseEvent) {
    const scale = canvas.current ? canvas.current.width / canvas.current.clientWidth : 1;
    return { x: offsetX * scale, y: offsetY * scale };
  }

  function onDown(event: PointerEvent): void {
    canvas.current?.setPointerCapture(event.pointerId);
    finger.current = event.pointerType === "mouse" || drags ? undefined : { ...pointOf(event), hasMoved: false };
    if (!finger.current) void drive({ type: "down", ...pointOf(event) });
  }

  function onMove(event: PointerEvent): void {
    const [from, to] = [finger.current, pointOf(event)];
    if (!event.buttons) return;
    if (!from) return void drive({ type: "move", ...to });
    const [right, down] = [from.x - to.x, from.y - to.y];
    if (!from.hasMoved && Math.hypot(right, down) < TAP_PIXELS) return;
    finger.current = { ...to, hasMoved: true };
    void drive({ type: "wheel", ...to, right, down });
  }

  function onUp(event: PointerEvent): void {
    const point = pointOf(event);
    if (!finger.current) void drive({ type: "up", ...point });
    else if (!finger.current.hasMoved) void drive({ type: "down", ...point }, { type: "up", ...point });
  }

  function onWheel(event: WheelEvent): void {
    event.preventDefault();
    void drive({ type: "wheel", ...pointOf(event), right: event.deltaX, down: event.deltaY });
  }

  return (
    <div class="screen">
      <canvas
        ref={canvas}
        tabIndex={0}
        aria-label={say.browserScreen()}
        onPointerDown={onDown}
        onPointerMove={onMove}
        onPointerUp={onUp}
        onWheel={onWheel}
        onKeyDown={onKey}
        onPaste={({ clipboardData }) => drive({ type: "text", text: clipboardData?.getData("text") ?? "" })}
      />
    </div>
  );
}

/** Shift+Tab stays with the dashboard, so that a keyboard can leave the picture. */
function onKey(event: KeyboardEvent): void {
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const key = KEYS.find((each) => each === (isShortcut ? `Control+${event.key}` : event.key));
  if (key === "Tab" && event.shiftKey) return;
  if (key) void drive({ type: "key", key });
  else if (!isShortcut && [...event.key].length === 1) void drive({ type: "text", text: event.key });
  else return;
  event.preventDefault();
}
