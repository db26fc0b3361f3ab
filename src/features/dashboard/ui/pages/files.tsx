import type { Output } from "../api.ts";
import { act, usePages, useQuery } from "../data.ts";
import { download, usePicture } from "../download.ts";
import { dotted, fromNow, link, size } from "../format.ts";
import { AudiencePicker, Button, Card, Empty, Header, List, Row, When } from "../kit.tsx";
import { say } from "../messages.ts";

const REFRESH_MS = 5000;
const ROOT = ".";

type Place = { audience: string; path: string };

const linkTo = (audience: string, names: string[]): string => link("files", names.join("/") || ROOT, audience);

export function Files({ path: [path = ROOT, audience = "private"] }: { path: string[] }) {
  const names = path.split("/").filter((name) => name && name !== ROOT);
  const { audiences, isRemote } = useQuery("workingFolders", {}).data ?? {};
  const pages = usePages("file", { audience, path }, REFRESH_MS);
  const file = pages.data?.[0].file;
  return (
    <>
      <Header title={say.files()} note={isRemote ? say.filesAreRemote() : say.filesNote()}>
        <AudiencePicker
          audiences={audiences}
          value={audience}
          onChoose={(chosen) => location.assign(linkTo(chosen, []))}
        />
      </Header>
      <div class="crumbs">
        {[say.workingFolder(), ...names].map((name, depth) => (
          <a href={linkTo(audience, names.slice(0, depth))} aria-current={depth === names.length ? "page" : undefined}>
            {name}
          </a>
        ))}
      </div>
      {file ? (
        <Preview key={file.atMs} place={{ audience, path }} name={names.at(-1) ?? ""} {...file} />
      ) : (
        <Card>
          <List pages={pages} empty={say.emptyFolder()}>
            {({ name, kind, bytes, atMs }) => (
              <Row
                key={name}
                title={name}
                note={bytes === undefined ? say.entryKind({ kind }) : size(bytes)}
                href={linkTo(audience, [...names, name])}
              >
                <When atMs={atMs} />
              </Row>
            )}
          </List>
        </Card>
      )}
    </>
  );
}

/** Text is shown as text whatever its name, so neither HTML nor SVG is ever rendered. */
function Preview(props: NonNullable<Output<"file">["file"]> & { place: Place; name: string }) {
  const { place, name, bytes, atMs, text, isCut } = props;
  const source = `download?${new URLSearchParams(place)}`;
  const picture = usePicture(source, name);
  return (
    <Card>
      <Row title={name} note={dotted(size(bytes), fromNow(atMs), isCut && text && say.onlyTheStart())}>
        <Button label={say.download()} look="primary" onPress={() => act(download(source, name))} />
      </Row>
      {picture || text ? (
        <div class="block preview">{picture ? <img src={picture} alt={name} /> : <pre>{text}</pre>}</div>
      ) : (
        bytes > 0 && <Empty>{say.noPreview()}</Empty>
      )}
    </Card>
  );
}
