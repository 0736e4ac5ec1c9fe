// What dependencies do with the values that they are given, as read in their source. loose-id's page names them.

/** The methods of clients that encode each parameter, wherever in the request it goes. */
const CLIENTS = [
  // Google's other APIs take some IDs as `{+id}`, which keeps a slash.
  /^(?:googleapis(?:\.google)?|@googleapis\/\w+)\.(?:calendar|docs|drive|forms|gmail|script|sheets|tasks|youtube)\(\)\./,
  /^(?:@octokit\/rest|octokit)\.Octokit\(\)\.\w+\./,
  /^stripe(?:\.Stripe)?\(\)\.\w+\./,
  /^@slack\/web-api\.WebClient\(\)\.\w+\./,
  // Version 1, with its `Client`, does not encode.
  /^asana\.\w+Api\(\)\./,
  /^azure-devops-node-api(?:\/WebApi)?\.WebApi\(\)\.get\w+Api\(\)\./,
  /^@hubspot\/api-client\.Client\(\)\.[\w.]+Api\./,
  /^xero-node\.XeroClient\(\)\.\w+Api\./,
  /^@adyen\/api-library\.\w+API\(\)\.\w+Api\./,
  /^@mirohq\/miro-api\.MiroLowlevelApi\(\)\./,
  /^@datadog\/datadog-api-client\.v[12]\.\w+Api\(\)\./,
  /^auth0\.ManagementClient\(\)\.\w+\./,
  /^ynab\.(?:API|api)\(\)\.\w+\./,
];
/** These take a route or a query that the caller writes. */
const TAKES_ROUTE = /\.(?:request|graphql|paginate)\b/;

/** Clients that take a URL as it is, each with the options whose fields they encode. */
const QUERY_OPTIONS: [client: RegExp, option: RegExp][] = [
  [/^axios(?:\.create\(\))?(?:\.\w+)?$/, /^params$/],
  [/^(?:got|ky)(?:\.(?:create|extend)\(\))*(?:\.\w+)?$/, /^searchParams$/],
  [/^ofetch\.\$?o?fetch(?:\.create\(\))?$/, /^(?:query|params)$/],
  [/^openapi-fetch\(\)\.[A-Z]+$/, /^params$/],
];

export const isEncodingClient = (callee: string): boolean =>
  callee.includes("().") && CLIENTS.some((client) => client.test(callee)) && !TAKES_ROUTE.test(callee);

export const queryOptionsOf = (callee: string): RegExp | undefined =>
  QUERY_OPTIONS.find(([client]) => client.test(callee))?.[1];
